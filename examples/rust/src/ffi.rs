//! The part of perfhist.h that the wrapper uses. A struct may end where its first release did, as `sz` tells.
use std::os::raw::{c_char, c_int, c_void};

pub enum Evlist {}
pub enum Evsel {}
pub enum Ring {}

#[repr(C)]
pub struct EvselOpts {
    pub sz: usize,
    pub name: *const c_char,
    pub unit: *const c_char,
}

#[repr(C)]
pub struct Frame {
    pub sz: usize,
    pub function: *const c_char,
    pub unused: [u64; 6],
}

#[repr(C)]
pub struct Sample {
    pub sz: usize,
    pub count: i64,
    pub period: i64,
    pub time: u64,
    pub addresses: *const u64,
    pub frames: *const Frame,
    pub depth: usize,
    pub unused: [usize; 5],
    pub stack_id: u64,
    pub context_id: u64,
    pub flags: u32,
    pub reserved: u32,
}

#[repr(C)]
pub struct WriteOpts {
    pub sz: usize,
    pub format: *const c_char,
    pub event: *const c_char,
    pub view: *const c_void,
}

pub const SAMPLE_EXACT: u32 = 1;

pub type Write = unsafe extern "C" fn(ctx: *mut c_void, bytes: *const c_void, size: usize) -> c_int;

#[link(name = "perfhist")]
extern "C" {
    pub fn ph_last_error() -> *const c_char;
    pub fn ph_evlist__new(opts: *const c_void, evlist: *mut *mut Evlist) -> c_int;
    pub fn ph_evlist__delete(evlist: *mut Evlist);
    pub fn ph_evlist__add_evsel(evlist: *mut Evlist, opts: *const EvselOpts, evsel: *mut *mut Evsel)
        -> c_int;
    pub fn ph_evlist__read_mappings(evlist: *mut Evlist, pid: i32) -> c_int;
    pub fn ph_evlist__intern_stack(evlist: *mut Evlist, sample: *const Sample, id: *mut u64) -> c_int;
    pub fn ph_evlist__write(
        evlist: *mut Evlist,
        write: Write,
        ctx: *mut c_void,
        opts: *const WriteOpts,
    ) -> c_int;
    pub fn ph_ring__new(opts: *const c_void, ring: *mut *mut Ring) -> c_int;
    pub fn ph_ring__delete(ring: *mut Ring);
    pub fn ph_ring__push(ring: *mut Ring, sample: *const Sample) -> c_int;
    pub fn ph_ring__drain(ring: *mut Ring, evsel: *mut Evsel) -> c_int;
}
