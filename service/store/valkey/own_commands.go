package valkey

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"grind/input"
)

// keyPlaces says which of a command's words are keys. Its name is word 0.
type keyPlaces struct {
	// Every step-th word from first to last is a key. A last of -1 is the final word, and of 0 none.
	first, last, step int
	// count, unless it is 0, is the word that says how many keys follow it.
	count int
}

// commandSpec is what grind knows of a command that a design may use.
type commandSpec struct {
	keyPlaces
	writes bool
}

// allowedCommands has only those that touch nothing but the keys that they name, and that never wait.
func allowedCommands() map[string]commandSpec {
	one := keyPlaces{first: 1, last: 1, step: 1}
	two := keyPlaces{first: 1, last: 2, step: 1}
	all := keyPlaces{first: 1, last: -1, step: 1}
	allowed := map[string]commandSpec{}
	for _, group := range []struct {
		places        keyPlaces
		reads, writes string
	}{
		{one, `TYPE TTL PTTL EXPIRETIME PEXPIRETIME`, `EXPIRE PEXPIRE EXPIREAT PEXPIREAT PERSIST`},
		{one, `GET GETRANGE STRLEN`,
			`SET SETNX SETEX PSETEX GETSET GETDEL GETEX SETRANGE APPEND INCR INCRBY INCRBYFLOAT DECR DECRBY`},
		{one, `GETBIT BITCOUNT BITPOS BITFIELD_RO`, `SETBIT BITFIELD PFADD`},
		{one, `HGET HMGET HGETALL HKEYS HVALS HLEN HEXISTS HSTRLEN HRANDFIELD`,
			`HSET HSETNX HMSET HDEL HINCRBY HINCRBYFLOAT`},
		{one, `LRANGE LINDEX LLEN LPOS`, `LPUSH RPUSH LPUSHX RPUSHX LPOP RPOP LSET LINSERT LREM LTRIM`},
		{one, `SMEMBERS SISMEMBER SMISMEMBER SCARD SRANDMEMBER`, `SADD SREM SPOP`},
		{one, `ZRANGE ZREVRANGE ZRANGEBYSCORE ZREVRANGEBYSCORE ZRANGEBYLEX ZREVRANGEBYLEX ZRANK ZREVRANK ZSCORE
			ZMSCORE ZCARD ZCOUNT ZLEXCOUNT ZRANDMEMBER`,
			`ZADD ZINCRBY ZREM ZPOPMIN ZPOPMAX ZREMRANGEBYRANK ZREMRANGEBYSCORE ZREMRANGEBYLEX`},
		{one, `XRANGE XREVRANGE XLEN`, `XADD XDEL XTRIM`},
		{one, `GEOPOS GEODIST GEOHASH GEOSEARCH`, `GEOADD`},
		{two, ``, `RENAME RENAMENX LMOVE RPOPLPUSH SMOVE ZRANGESTORE GEOSEARCHSTORE`},
		{all, `EXISTS MGET SUNION SINTER SDIFF PFCOUNT`, `DEL UNLINK SUNIONSTORE SINTERSTORE SDIFFSTORE PFMERGE`},
		{keyPlaces{first: 1, last: -1, step: 2}, ``, `MSET MSETNX`},
		{keyPlaces{first: 2, last: -1, step: 1}, ``, `BITOP`},
		{keyPlaces{first: 1, step: 1, count: 1}, `ZUNION ZINTER ZDIFF ZINTERCARD SINTERCARD`, `LMPOP ZMPOP`},
		{keyPlaces{first: 1, last: 1, step: 1, count: 2}, ``, `ZUNIONSTORE ZINTERSTORE ZDIFFSTORE`},
	} {
		for name := range strings.FieldsSeq(group.reads) {
			allowed[name] = commandSpec{group.places, false}
		}
		for name := range strings.FieldsSeq(group.writes) {
			allowed[name] = commandSpec{group.places, true}
		}
	}
	return allowed
}

// refusals gives the reason for the commands that a design is most likely to try. Any other that is not allowed is
// refused too.
func refusals() map[string]string {
	const outside = "could reach beyond the variant's own keys, and grind touches no others"
	reasons := map[string]string{}
	for reason, names := range map[string]string{
		outside: `FLUSHALL FLUSHDB KEYS SCAN RANDOMKEY DBSIZE CONFIG SELECT SWAPDB MOVE COPY MIGRATE RESTORE SORT
			SORT_RO DEBUG SHUTDOWN SAVE BGSAVE BGREWRITEAOF REPLICAOF SLAVEOF FAILOVER ACL AUTH HELLO RESET CLIENT CLUSTER
			MODULE SCRIPT FUNCTION FCALL FCALL_RO MONITOR PUBLISH SPUBLISH SUBSCRIBE PSUBSCRIBE SSUBSCRIBE`,
		"is written as a step with script, keys and args":              `EVAL EVALSHA EVAL_RO EVALSHA_RO`,
		"needs a connection of its own: use a script, which is atomic": `MULTI EXEC DISCARD WATCH UNWATCH`,
		"would hold up every other request": `BLPOP BRPOP BLMOVE BLMPOP BRPOPLPUSH BZPOPMIN BZPOPMAX BZMPOP XREAD
			XREADGROUP WAIT WAITAOF`,
		"returns one page at a time: read the whole key, or a range of it": `HSCAN SSCAN ZSCAN`,
		"expires a field by the server's clock, and grind can put only whole keys on the traffic's": `HEXPIRE HPEXPIRE
			HEXPIREAT HPEXPIREAT HSETEX HGETEX`,
		"is the server's clock, and not the traffic's: use :now": `TIME`,
	} {
		for name := range strings.FieldsSeq(names) {
			reasons[name] = reason
		}
	}
	return reasons
}

// lookUp returns what is known of a command, whose name is in capitals, or else why a step may not use it.
func lookUp(name string, readOnly bool) (commandSpec, error) {
	allowed := allowedCommands()
	spec, isAllowed := allowed[name]
	switch {
	case isAllowed && spec.writes && readOnly:
		return spec, fmt.Errorf("%s changes data, so it cannot be a step of the read", name)
	case isAllowed:
		return spec, nil
	case refusals()[name] != "":
		return spec, fmt.Errorf("%s %s", name, refusals()[name])
	}
	const mostShown = 200
	hint := input.Suggest(name, slices.Sorted(maps.Keys(allowed)))
	if len(hint) > mostShown {
		hint = "docs/own-designs.md says which it does"
	}
	return spec, fmt.Errorf("%s is not a command whose keys grind knows: %s", name, hint)
}

// keysAmong returns the places of the keys among so many words. counted is the value of the word that counts keys.
func (p keyPlaces) keysAmong(words, counted int) (places []int) {
	last := p.last
	if last < 0 {
		last = words - 1
	}
	for i := p.first; i <= min(last, words-1); i += p.step {
		places = append(places, i)
	}
	for i := p.count + 1; p.count > 0 && i <= min(p.count+counted, words-1); i++ {
		places = append(places, i)
	}
	return places
}
