name: valkey-kill
description: What a kill takes from a sorted set; try it again with --persistence always

store: valkey
options: {persistence: snapshots} # as the server comes

traffic: {players: 170, weeks: 1, per_week: 7}
leaderboards: {tracks: 3, modes: 2, launch: {players: 0%}}

variants:
  - design: sorted-set

measure: {rate: 200, reads_per_write: 1}

faults:
  - {do: kill, at: 4d, lasts: 1s}
