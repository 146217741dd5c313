package units

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Count is a whole number that is not negative, written like 250, 10k, 1.5M or 1,000,000.
type Count int64

var (
	countPattern = regexp.MustCompile(`^(\d+(?:\.\d+)?(?:e\+?\d{1,2})?|\d{1,3}(?:[,_]\d{3})+) ?([kmb]?)$`)
	// pointAsThousands is 10.000: ten in one country and ten thousand in the next.
	pointAsThousands = regexp.MustCompile(`^\d{1,3}\.\d{3}$`)
	countExponents   = map[string]int64{"": 1, "k": 1e3, "m": 1e6, "b": 1e9}
)

func (c Count) String() string { return strconv.FormatInt(int64(c), 10) }

// UnmarshalText reads a count.
func (c *Count) UnmarshalText(text []byte) error {
	parts := countPattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(string(text))))
	if parts != nil && !pointAsThousands.Match(text) {
		n, ok := new(big.Rat).SetString(strings.NewReplacer(",", "", "_", "").Replace(parts[1]))
		if ok && n.Mul(n, big.NewRat(countExponents[parts[2]], 1)).IsInt() && n.Num().IsInt64() {
			*c = Count(n.Num().Int64())
			return nil
		}
	}
	return fmt.Errorf("%q is not a count: write a whole number like 250, 10k or 1M", text)
}

// Share is a fraction from 0 to 1, written like 1% or 0.01.
type Share float64

func (s Share) String() string { return strconv.FormatFloat(float64(s)*100, 'g', 12, 64) + "%" }

// MarshalText writes s as a percentage.
func (s Share) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a share. It refuses a bare 1, which could mean 1% or all.
func (s *Share) UnmarshalText(text []byte) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(string(text)), "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		value /= 100
	}
	if inRange := value >= 0 && (value < 1 || percent && value == 1); err != nil || !inRange {
		return fmt.Errorf("%q is not a share: write 0%% to 100%%, with the percent sign", text)
	}
	*s = Share(value)
	return nil
}

// Bytes is a size, written like 500GB or 2TiB.
type Bytes int64

func (b Bytes) String() string { return humanize.Bytes(uint64(b)) }

// UnmarshalText reads a size. It refuses a comma, which the library would drop from 1,5TB.
func (b *Bytes) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	*b = Bytes(n)
	if err != nil || *b < 0 || strings.Contains(string(text), ",") {
		return fmt.Errorf("%q is not a size: write it like 500GB or 1.5TB", text)
	}
	return nil
}

// MarshalText writes every byte, so that it reads back the same.
func (b Bytes) MarshalText() ([]byte, error) { return strconv.AppendInt(nil, int64(b), 10), nil }
