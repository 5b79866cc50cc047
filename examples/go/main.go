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

// A Go string has a size and no NUL. C may read it during a call, but not find it in a struct that Go has made.
static const char* start(_GoString_ text) { return _GoStringLen(text) != 0 ? _GoStringPtr(text) : ""; }

static int intern_frame(struct ph_evlist* evlist, _GoString_ function, _GoString_ file, uint32_t line, uint64_t* id) {
  const struct ph_frame frame = {.sz = sizeof frame, .line = line,
                                 .function = start(function), .function_size = _GoStringLen(function),
                                 .file = start(file), .file_size = _GoStringLen(file)};
  return ph_evlist__intern_frame(evlist, &frame, id);
}

static int add_stack(struct ph_evlist* evlist, const uint64_t* ids, size_t depth, int64_t objects, int64_t bytes) {
  const struct ph_sample sample = {
      .sz = sizeof sample, .count = objects, .addresses = ids, .depth = depth, .flags = PH_SAMPLE_FRAME_IDS};
  return ph_evlist__add_to_evsels(evlist, &sample, (int64_t[]){objects, bytes}, 2);
}

static int add_events(struct ph_evlist* evlist) {
  struct ph_evsel* evsel;
  const struct ph_evsel_opts objects = {.sz = sizeof objects, .name = "alloc_objects", .unit = "count"};
  const struct ph_evsel_opts space = {.sz = sizeof space, .name = "alloc_space", .unit = "bytes"};
  return ph_evlist__add_evsel(evlist, &objects, &evsel) || ph_evlist__add_evsel(evlist, &space, &evsel);
}
*/
import "C"

import (
	"log"
	"os"
	"runtime"
	"unsafe"
)

// A goroutine may change threads between two calls, so the error's text is taken from the evlist.
func check(evlist *C.struct_ph_evlist, status C.int) {
	if status != C.PH_OK {
		var text [C.PH_ERROR_SIZE]C.char
		C.ph_evlist__last_error(evlist, &text[0], C.PH_ERROR_SIZE)
		log.Fatal(C.GoString(&text[0]))
	}
}

func addRecord(evlist *C.struct_ph_evlist, record *runtime.MemProfileRecord) {
	var ids []C.uint64_t
	for calls, more := runtime.CallersFrames(record.Stack()), true; more; {
		var call runtime.Frame
		var id C.uint64_t
		if call, more = calls.Next(); call.Function == "" {
			call.Function = "[unknown]"
		}
		check(evlist, C.intern_frame(evlist, call.Function, call.File, C.uint32_t(call.Line), &id))
		ids = append(ids, id)
	}
	check(evlist, C.add_stack(evlist, &ids[0], C.size_t(len(ids)), C.int64_t(record.AllocObjects), C.int64_t(record.AllocBytes)))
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
	if status := C.ph_evlist__new(nil, &evlist); status != C.PH_OK {
		log.Fatal(C.GoString(C.ph_strerror(status)))
	}
	defer C.ph_evlist__delete(evlist)
	check(evlist, C.add_events(evlist))
	for index := range records {
		addRecord(evlist, &records[index])
	}
	format := C.CString(append(os.Args, "text")[1])
	defer C.free(unsafe.Pointer(format))
	check(evlist, C.print_report(evlist, format))
}
