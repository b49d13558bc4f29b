// Package pages reads a bbolt file that bbolt cannot: it trusts no pointer,
// maps nothing, and takes a page that fails to read for one that is missing.
package pages

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io"
	"os"
	"sort"
)

// The layout of bbolt's version 2.
const (
	headerSize  = 16 // of a page: id, flags, count, overflow
	elementSize = 16
	bucketSize  = 16 // of a bucket's value: root and sequence, and then its page if the root is 0
	metaSize    = 64
	branchFlag  = 1
	leafFlag    = 2

	maxPage  = 16 << 20 // with its overflow
	maxDepth = 16
)

var (
	order = binary.NativeEndian

	errBroken = errors.New("a page is missing or malformed")
)

// File is a file of pages, some of which may be good.
type File struct {
	r        io.ReaderAt
	size     int64
	pageSize int64
	// Roots are the top buckets of the last commits, newest first: two, one or none.
	Roots []Bucket
}

// Item is a key with its value or its bucket. The slices are the caller's to keep.
type Item struct {
	Key, Value []byte
	At         int64   // where Value lies in the file
	Bucket     *Bucket // nil for a plain value
}

// Bucket is a tree of items.
type Bucket struct {
	file   *File
	root   uint64
	inline page
}

type page struct {
	data []byte
	at   int64
}

// Open looks for the two meta pages. Without them, only [File.Scan] finds anything.
func Open(r io.ReaderAt, size int64) *File {
	f := &File{r: r, size: size, pageSize: int64(os.Getpagesize())}
	var metas [][]byte
	for _, at := range []int64{0, 4 << 10, 16 << 10, 64 << 10} {
		meta, sum := make([]byte, metaSize), fnv.New64a()
		_, err := r.ReadAt(meta, at+headerSize)
		sum.Write(meta[:56])
		if err == nil && sum.Sum64() == order.Uint64(meta[56:]) && order.Uint32(meta[8:]) >= 1024 {
			metas, f.pageSize = append(metas, meta), int64(order.Uint32(meta[8:]))
		}
	}
	sort.Slice(metas, func(i, j int) bool { return order.Uint64(metas[i][48:]) > order.Uint64(metas[j][48:]) })
	for _, meta := range metas {
		f.Roots = append(f.Roots, Bucket{file: f, root: order.Uint64(meta[16:])})
	}
	return f
}

// Scan visits the plain values of every leaf, whatever bucket it belongs to,
// and whether or not it is still in use.
func (f *File) Scan(visit func(Item)) {
	var values func(Item)
	values = func(item Item) {
		if item.Bucket == nil {
			visit(item)
		} else if item.Bucket.root == 0 { // it has no page of its own to be found by
			_ = item.Bucket.Each(values)
		}
	}
	for id := range uint64((f.size + f.pageSize - 1) / f.pageSize) {
		if p := f.page(id); p.is(leafFlag) {
			_ = f.each(p, 0, values)
		}
	}
}

// Each visits the items in order. It goes on past a fault, and then reports it.
func (b Bucket) Each(visit func(Item)) error {
	if b.root == 0 {
		if !b.inline.is(leafFlag) {
			return errBroken
		}
		return b.file.each(b.inline, 0, visit)
	}
	return b.file.each(b.file.page(b.root), 0, visit)
}

// Buckets are those directly inside b, by name.
func (b Bucket) Buckets() (map[string]Bucket, error) {
	found := map[string]Bucket{}
	return found, b.Each(func(item Item) {
		if item.Bucket != nil {
			found[string(item.Key)] = *item.Bucket
		}
	})
}

// page is empty unless it knows its own number, and is cut short where the file is.
func (f *File) page(id uint64) page {
	p := page{make([]byte, headerSize), int64(id) * f.pageSize}
	if _, err := f.r.ReadAt(p.data, p.at); err != nil || order.Uint64(p.data) != id {
		return page{}
	}
	p.data = make([]byte, min((1+int64(order.Uint32(p.data[12:])))*f.pageSize, maxPage))
	n, _ := f.r.ReadAt(p.data, p.at)
	p.data = p.data[:n]
	return p
}

func (p page) is(flag uint16) bool {
	return len(p.data) >= headerSize && order.Uint16(p.data[8:]) == flag
}

func (f *File) each(p page, depth int, visit func(Item)) (err error) {
	if !p.is(leafFlag) && (!p.is(branchFlag) || depth > maxDepth) {
		return errBroken
	}
	for i := range int(order.Uint16(p.data[10:])) {
		at := headerSize + i*elementSize
		if at+elementSize > len(p.data) {
			return errBroken
		}
		if p.is(branchFlag) {
			child := f.page(order.Uint64(p.data[at+8:]))
			if err = cmp.Or(f.each(child, depth+1, visit), err); err != nil && child.is(branchFlag) {
				return err // it may be a cycle, of which each turn would fan out
			}
		} else if item, ok := f.item(p, at); ok {
			visit(item)
		} else {
			err = errBroken
		}
	}
	return err
}

// item reads a leaf's element: flags, the key's distance from it, and two lengths.
func (f *File) item(p page, at int) (Item, bool) {
	field := func(n int) int64 { return int64(order.Uint32(p.data[at+4*n:])) }
	key := int64(at) + field(1)
	value := key + field(2)
	end := value + field(3)
	if end > int64(len(p.data)) {
		return Item{}, false
	}
	item := Item{Key: p.data[key:value], Value: p.data[value:end], At: p.at + value}
	if field(0) == 0 {
		return item, true
	}
	if len(item.Value) < bucketSize {
		return Item{}, false
	}
	item.Bucket = &Bucket{f, order.Uint64(item.Value), page{item.Value[bucketSize:], item.At + bucketSize}}
	return item, true
}
