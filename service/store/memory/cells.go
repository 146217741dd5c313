package memory

import (
	"iter"
	"slices"
)

// cell is a row of a leaderboard's table. One partition may hold millions, so it takes 32 bytes and has no pointer
// for the garbage collector to follow.
type cell struct {
	score int64
	// payload is the row's id, or else its value: no table has both.
	payload [2]uint64
	player  nameNumber
	// modeAndFlags has the number of the mode's name above the flags.
	modeAndFlags uint32
}

// The flags of a cell.
const (
	deletedFlag = 1 << iota
	changedFlag
	flagBits = iota
)

func (c *cell) mode() nameNumber { return nameNumber(c.modeAndFlags >> flagBits) }
func (c *cell) isDeleted() bool  { return c.modeAndFlags&deletedFlag != 0 }
func (c *cell) isChanged() bool  { return c.modeAndFlags&changedFlag != 0 }

// nameNumber stands for a string in a nameTable. The empty string is 0.
type nameNumber uint32

// nameTable numbers strings in the order in which it meets them.
type nameTable struct {
	numbers map[string]nameNumber
	names   []string
}

func newNameTable() nameTable {
	return nameTable{numbers: map[string]nameNumber{"": 0}, names: []string{""}}
}

func (t *nameTable) find(name string) (_ nameNumber, known bool) {
	if name == "" {
		return 0, true
	}
	number, known := t.numbers[name]
	return number, known
}

func (t *nameTable) add(name string) nameNumber {
	number, known := t.find(name)
	if !known {
		number = nameNumber(len(t.names))
		t.numbers[name] = number
		t.names = append(t.names, name)
	}
	return number
}

// cellList keeps cells in falling order of score, in leaves that have little spare room.
type cellList []leaf

type leaf struct {
	cells []cell // never empty
	// lowest is the last cell's score, which spares a search a visit to the cells.
	lowest int64
}

// leafLimit lets the leaves of a long list be longer, so that adding a leaf stays as cheap as adding a cell.
func (l cellList) leafLimit() int { return max(128, len(l)/64) }

// seek returns the position of the first cell whose score is no higher than the given one. If there is none, the leaf
// is len(l).
func (l cellList) seek(score int64) (leafIndex, cellIndex int) {
	return l.search(score, func(*cell) bool { return false })
}

// search is like seek, but also passes over the cells of that score for which isBefore holds.
func (l cellList) search(score int64, isBefore func(*cell) bool) (leafIndex, cellIndex int) {
	for end := len(l); leafIndex < end; {
		middle := (leafIndex + end) / 2
		if f := &l[middle]; f.lowest > score || f.lowest == score && isBefore(&f.cells[len(f.cells)-1]) {
			leafIndex = middle + 1
		} else {
			end = middle
		}
	}
	if leafIndex == len(l) {
		return leafIndex, 0
	}
	cells := l[leafIndex].cells
	for end := len(cells); cellIndex < end; {
		middle := (cellIndex + end) / 2
		if c := &cells[middle]; c.score > score || c.score == score && isBefore(c) {
			cellIndex = middle + 1
		} else {
			end = middle
		}
	}
	return leafIndex, cellIndex
}

// set inserts a cell, or replaces the one with its key. compareTo orders another cell of the same score against it.
func (l *cellList) set(c cell, compareTo func(*cell) int) (old cell, existed bool) {
	list := *l
	if len(list) == 0 {
		*l = cellList{{cells: []cell{c}, lowest: c.score}}
		return cell{}, false
	}
	leafIndex, cellIndex := list.search(c.score, func(other *cell) bool { return compareTo(other) < 0 })
	if leafIndex == len(list) {
		leafIndex--
		cellIndex = len(list[leafIndex].cells)
	} else if found := &list[leafIndex].cells[cellIndex]; found.score == c.score && compareTo(found) == 0 {
		old = *found
		*found = c
		return old, true
	}

	cells := list[leafIndex].cells
	if len(cells) == cap(cells) {
		cells = withRoom(cells)
	}
	cells = slices.Insert(cells, cellIndex, c)
	if len(cells) <= list.leafLimit() {
		list[leafIndex] = newLeaf(cells)
		return cell{}, false
	}
	half := len(cells) / 2
	list[leafIndex] = newLeaf(withRoom(cells[:half]))
	*l = slices.Insert(list, leafIndex+1, newLeaf(withRoom(cells[half:])))
	return cell{}, false
}

func newLeaf(cells []cell) leaf { return leaf{cells, cells[len(cells)-1].score} }

// withRoom copies cells, and leaves room for a quarter more, where append would double them.
func withRoom(cells []cell) []cell {
	return append(slices.Grow([]cell(nil), len(cells)+len(cells)/4+1), cells...)
}

// all lends every cell, in order.
func (l cellList) all() iter.Seq[*cell] {
	return func(yield func(*cell) bool) {
		for _, f := range l {
			for i := range f.cells {
				if !yield(&f.cells[i]) {
					return
				}
			}
		}
	}
}
