-- AppendGrant
INSERT INTO ledger (player, occurred_at, event_id, mini, amount) VALUES (?, ?, ?, ?, ?);

-- Grants
SELECT occurred_at, event_id, mini, amount FROM ledger WHERE player = ? AND occurred_at >= ? AND occurred_at < ?;

-- Rollup
SELECT cut, totals FROM rollups WHERE player = ?;

-- PutRollup
INSERT INTO rollups (player, cut, totals) VALUES (?, ?, ?);

-- Checkpoints
SELECT at, is_marker, event_id, cut, totals FROM checkpoints WHERE player = ?;

-- PutCheckpoint
INSERT INTO checkpoints (player, at, is_marker, event_id, cut, totals) VALUES (?, ?, ?, ?, ?, ?);

-- Level
SELECT level, xp, percent FROM levels WHERE player = ? AND mini = ?;

-- Levels
SELECT mini, level, xp, percent FROM levels WHERE player = ?;

-- SwapLevel
INSERT INTO levels (player, mini, level, xp, percent) VALUES (?, ?, ?, ?, ?) IF NOT EXISTS;
UPDATE levels SET level = ?, xp = ?, percent = ? WHERE player = ? AND mini = ? IF level = ? AND xp = ? AND percent = ?;

-- Increment
UPDATE counters SET xp = xp + ? WHERE player = ? AND mini = ?;

-- Counters
SELECT mini, xp FROM counters WHERE player = ?;
