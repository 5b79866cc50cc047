//! What a profiler adds. Each type is the C struct itself, so making one neither allocates nor copies a text.
use crate::number::flag;
use crate::sys;
use crate::text::sized;
use std::marker::PhantomData;
use std::ptr::null;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        ///
        /// It stays good through decay, merge and reset. Once it is released, and in any other evlist, it is
        /// [`Code::Invalid`](crate::Code::Invalid).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(pub(crate) u64);

        impl From<$name> for u64 {
            fn from(id: $name) -> u64 {
                id.0
            }
        }
    };
}

id! {
    /// From [`Evlist::intern_frame`](crate::Evlist::intern_frame).
    FrameId
}
id! {
    /// From [`Evlist::intern_stack`](crate::Evlist::intern_stack).
    StackId
}
id! {
    /// From [`Evlist::intern_context`](crate::Evlist::intern_context).
    ContextId
}

macro_rules! input {
    ($(#[$doc:meta])* $name:ident($raw:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        #[repr(transparent)]
        #[must_use]
        pub struct $name<'a>(pub(crate) $raw, PhantomData<&'a [u8]>);

        // SAFETY: Its pointers stand for shared borrows of plain data, which last for 'a.
        unsafe impl Send for $name<'_> {}
        unsafe impl Sync for $name<'_> {}
    };
}

input! {
    /// A place in a program. Its texts are strings or bytes, and end at a NUL if they have one.
    Frame(sys::ph_frame)
}
input! {
    /// A tag on a sample. Its sort key is "label:" and its key.
    Label(sys::ph_label)
}
input! {
    /// Who was running.
    Context(sys::ph_context)
}
input! {
    /// One sample, or several with one stack. A stack is given leaf first, and has at most 65,535 frames.
    Sample(sys::ph_sample)
}

impl<'a> Frame<'a> {
    /// A function whose name is known.
    pub fn named(function: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        let (function, function_size) = sized(function.as_ref());
        Self(sys::ph_frame { function, function_size, ..Default::default() }, PhantomData)
    }

    /// Native code among named frames: a run-time address, or with [`dso`](Self::dso) an offset in that file.
    pub fn at(address: u64) -> Self {
        Self(sys::ph_frame { address, ..Default::default() }, PhantomData)
    }

    /// Sets the source file and the line, which is 0 if unknown.
    pub fn source(mut self, file: &'a (impl AsRef<[u8]> + ?Sized), line: u32) -> Self {
        (self.0.file, self.0.file_size) = sized(file.as_ref());
        self.0.line = line;
        self
    }

    /// Sets the path of the object, or the name of the module.
    pub fn dso(mut self, path: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        (self.0.dso, self.0.dso_size) = sized(path.as_ref());
        self
    }

    /// Says whether it was inlined into the frame that calls it.
    pub fn inlined(mut self, inlined: bool) -> Self {
        self.0.flags = flag(inlined, sys::PH_FRAME_INLINED);
        self
    }
}

impl<'a> Label<'a> {
    /// A label whose value is a number.
    pub fn number(key: &'a str, number: i64) -> Self {
        let (key, key_size) = sized(key.as_bytes());
        Self(sys::ph_label { key, key_size, number, ..Default::default() }, PhantomData)
    }

    /// A label whose value is a text.
    pub fn text(key: &'a str, text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        let mut label = Self::number(key, 0);
        (label.0.text, label.0.text_size) = sized(text.as_ref());
        label
    }
}

impl<'a> Context<'a> {
    /// A thread. `pid` selects the mappings that addresses are resolved against. An id of -1 is unknown.
    #[inline]
    pub fn new(pid: i32, tid: i32) -> Self {
        Self(sys::ph_context { pid, tid, cpu: -1, ..Default::default() }, PhantomData)
    }

    /// Sets the thread's name.
    pub fn comm(mut self, comm: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        (self.0.comm, self.0.comm_size) = sized(comm.as_ref());
        self
    }

    /// Sets the CPU that it ran on.
    pub fn cpu(mut self, cpu: i32) -> Self {
        self.0.cpu = cpu;
        self
    }

    /// Sets the labels.
    pub fn labels(mut self, labels: &'a [Label<'a>]) -> Self {
        (self.0.labels, self.0.nr_labels) = (labels.as_ptr().cast(), labels.len());
        self
    }
}

impl<'a> Sample<'a> {
    #[inline]
    fn new(stack: sys::ph_sample) -> Self {
        Self(
            sys::ph_sample { count: 1, period: 1, flags: stack.flags | sys::PH_SAMPLE_EXACT, ..stack },
            PhantomData,
        )
    }

    #[inline]
    fn words(addresses: *const u64, depth: usize, flags: u32) -> Self {
        Self::new(sys::ph_sample { addresses, depth, flags, ..Default::default() })
    }

    /// A stack of frames. Adding it hashes all their names.
    #[inline]
    pub fn frames(frames: &'a [Frame<'a>]) -> Self {
        // A ring refuses any pointer to frames, even to none.
        let first = if frames.is_empty() { null() } else { frames.as_ptr().cast() };
        Self::new(sys::ph_sample { frames: first, depth: frames.len(), ..Default::default() })
    }

    /// A stack of interned frames. Adding it hashes only the ids.
    #[inline]
    pub fn frame_ids(ids: &'a [FrameId]) -> Self {
        Self::words(ids.as_ptr().cast(), ids.len(), sys::PH_SAMPLE_FRAME_IDS)
    }

    /// The address that was running, and then return addresses, which are looked up one byte earlier.
    /// perf's `PERF_CONTEXT_*` markers switch between the kernel and the process.
    #[inline]
    pub fn addresses(addresses: &'a [u64]) -> Self {
        Self::words(addresses.as_ptr(), addresses.len(), 0)
    }

    /// Addresses that lie in their calls, and so are looked up as they are.
    #[inline]
    pub fn call_sites(addresses: &'a [u64]) -> Self {
        Self::words(addresses.as_ptr(), addresses.len(), sys::PH_SAMPLE_CALL_SITES)
    }

    /// An interned stack, which is the cheapest to add.
    #[inline]
    pub fn stack_id(id: StackId) -> Self {
        Self::new(sys::ph_sample { stack_id: id.0, ..Default::default() })
    }

    /// The caller's own stack, as far as it fits and can be followed. This takes no lock and does not allocate.
    /// For its names, call [`Evlist::read_mappings`](crate::Evlist::read_mappings) with 0.
    #[inline(always)] // The leaf is the function that makes the C call.
    pub fn here(buffer: &'a mut [u64]) -> Self {
        let mut sample = Self::new(Default::default());
        // SAFETY: It writes only the sample and the buffer. After a failure the sample has what was found.
        unsafe { sys::ph_sample__unwind(&mut sample.0, null(), buffer.as_mut_ptr(), buffer.len()) };
        sample
    }

    /// Sets the number of samples and the total of their periods. Both start as 1, and may be 0 or negative.
    #[inline]
    pub fn weight(mut self, count: i64, period: i64) -> Self {
        (self.0.count, self.0.period) = (count, period);
        self
    }

    /// Sets the time, in nanoseconds on any one clock.
    #[inline]
    pub fn time(mut self, time: u64) -> Self {
        self.0.time = time;
        self
    }

    /// Says who was running. Without this the process, thread and CPU are 0.
    #[inline]
    pub fn context(mut self, context: &'a Context<'a>) -> Self {
        (self.0.context, self.0.context_id) = (&context.0, 0);
        self
    }

    /// The same by an interned context, which is how labels go through a ring.
    #[inline]
    pub fn context_id(mut self, id: ContextId) -> Self {
        (self.0.context, self.0.context_id) = (null(), id.0);
        self
    }
}
