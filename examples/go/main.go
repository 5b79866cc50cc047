// Gives the Go runtime's allocation records to perfhist through cgo, as objects and bytes with one stack, and
// prints a report in the format of the first argument.
//
//	go run . text
package main

/*
#cgo pkg-config: perfhist
#include <perfhist/perfhist.h>
#include <stdio.h>
#include <stdlib.h>

static int to_stdout(void* ctx, const void* bytes, size_t size) {
  return fwrite(bytes, 1, size, stdout) != size || fflush(stdout) != 0;
}

static int print_report(struct ph_evlist* evlist, const char* format) {
  const struct ph_write_opts opts = {.sz = sizeof opts, .format = format, .sort = "sym", .percent_limit = 1};
  return ph_evlist__write(evlist, to_stdout, NULL, &opts);
}
*/
import "C"

import (
	"log"
	"os"
	"runtime"
	"unsafe"
)

const maxDepth = 128

// The text of an error belongs to a thread, so main must stay on one.
func init() { runtime.LockOSThread() }

func check(status C.int) {
	if status != C.PH_OK {
		log.Fatal(C.GoString(C.ph_last_error()))
	}
}

// cTexts keeps one C copy of each text, as Go's own may not be stored where C reads them.
type cTexts map[string]*C.char

func (texts cTexts) of(text string) *C.char {
	if texts[text] == nil {
		texts[text] = C.CString(text)
	}
	return texts[text]
}

func addRecord(evlist *C.struct_ph_evlist, record *runtime.MemProfileRecord, texts cTexts) {
	frames := (*[maxDepth]C.struct_ph_frame)(C.calloc(maxDepth, C.sizeof_struct_ph_frame))
	defer C.free(unsafe.Pointer(frames))
	sample := C.struct_ph_sample{sz: C.sizeof_struct_ph_sample, count: C.int64_t(record.AllocObjects), frames: &frames[0]}
	for calls, more := runtime.CallersFrames(record.Stack()), true; more && sample.depth < maxDepth; sample.depth++ {
		var call runtime.Frame
		call, more = calls.Next()
		frames[sample.depth] = C.struct_ph_frame{
			sz: C.sizeof_struct_ph_frame, function: texts.of(call.Function), file: texts.of(call.File), line: C.uint32_t(call.Line),
		}
	}
	periods := [...]C.int64_t{C.int64_t(record.AllocObjects), C.int64_t(record.AllocBytes)}
	check(C.ph_evlist__add_to_evsels(evlist, &sample, &periods[0], C.size_t(len(periods))))
}

var kept []byte

//go:noinline
func small() { kept = make([]byte, 1024) }

//go:noinline
func large() { kept = make([]byte, 16384) }

func main() {
	runtime.MemProfileRate = 1
	for round := 0; round < 1000; round++ {
		small()
		small()
		large()
	}
	runtime.MemProfileRate = 0
	runtime.GC() // The records are as of the last collection but one.
	runtime.GC()
	count, _ := runtime.MemProfile(nil, true)
	records := make([]runtime.MemProfileRecord, count)
	runtime.MemProfile(records, true)

	var evlist *C.struct_ph_evlist
	check(C.ph_evlist__new(nil, &evlist))
	defer C.ph_evlist__delete(evlist)
	texts := cTexts{}
	for _, event := range [][2]string{{"alloc_objects", "count"}, {"alloc_space", "bytes"}} {
		var evsel *C.struct_ph_evsel
		opts := C.struct_ph_evsel_opts{sz: C.sizeof_struct_ph_evsel_opts, name: texts.of(event[0]), unit: texts.of(event[1])}
		check(C.ph_evlist__add_evsel(evlist, &opts, &evsel))
	}
	for index := range records {
		addRecord(evlist, &records[index], texts)
	}
	check(C.print_report(evlist, texts.of(append(os.Args, "text")[1])))
}
