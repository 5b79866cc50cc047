//! The table of `perf report`, as data.
//!
//! The getters here are sound because a snapshot never changes, and its texts live as long as it does.
use crate::error::get;
use crate::handle::Handle;
use crate::number::{flag, ratio};
use crate::text::Texts;
use crate::{sys, Event, Evlist, Name, Result, View};

/// How samples are grouped into entries.
#[derive(Clone, Debug, Default)]
pub struct HistsOptions<'a> {
    /// The keys, with commas between, such as "tid,srcline" or "label:KEY". The default is "comm,dso,symbol".
    pub sort: Option<&'a str>,
    /// What orders entries first, such as "overhead" or a key. Then come children, self and the keys.
    pub order: Option<&'a str>,
    /// A sample also counts, once, for the entry of each frame of its stack.
    pub children: bool,
    /// Which samples and frames count.
    pub view: View<'a>,
}

/// An event's samples, grouped by sort keys. It outlives its evlist, and any threads may share it.
#[derive(Debug)]
pub struct Hists(Handle<sys::ph_hists>);

/// The sums of a hists.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Totals {
    /// The number of samples, hidden ones included.
    pub count: f64,
    /// The sum of their periods.
    pub period: f64,
    /// The number of those that pass the filters.
    pub visible_count: f64,
    /// The sum of their periods.
    pub visible_period: f64,
}

/// A row of a hists.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// The number of its own samples. Decay makes fractions.
    pub count: f64,
    /// The sum of their periods.
    pub period: f64,
    /// The share of that period, where 1 is all.
    pub share: f64,
    /// With the samples of all that it calls. Without [`HistsOptions::children`], the same as `count`.
    pub children_count: f64,
    /// Likewise for `period`.
    pub children_period: f64,
    /// Likewise for `share`.
    pub children_share: f64,
    hists: &'a Hists,
    index: u32,
    nr_keys: u32,
}

/// An entry's value for one sort key.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Key<'a> {
    /// A name, such as a function's or a thread's.
    pub text: Name<'a>,
    /// A number, such as a thread's id, a CPU, a time, or the address of code that has no name.
    pub number: i64,
    /// There is no such symbol, object or label. The text is then `[unknown]` or the like.
    pub unknown: bool,
}

impl Evlist {
    /// Groups an event's samples.
    pub fn hists(&mut self, event: Event, options: &HistsOptions) -> Result<Hists> {
        let evsel = self.raw_evsel(event)?;
        let mut texts = Texts::default();
        options.view.with_raw(|view| {
            let opts = sys::ph_hists_opts {
                sort: texts.optional(options.sort)?,
                order: texts.optional(options.order)?,
                view,
                flags: flag(options.children, sys::PH_HISTS_CHILDREN),
                ..Default::default()
            };
            // SAFETY: The evlist is borrowed for writing, and the snapshot keeps nothing of the options.
            unsafe {
                Handle::new(|out| sys::ph_evsel__create_hists(evsel, &opts, out), sys::ph_hists__delete)
            }
            .map(Hists)
        })
    }
}

impl Hists {
    /// The handle, for the calls of [`sys`].
    pub fn as_raw(&self) -> *const sys::ph_hists {
        self.0.raw()
    }

    fn info(&self) -> sys::ph_hists_info {
        get(|out| unsafe { sys::ph_hists__info(self.as_raw(), out) })
    }

    /// The sums of all samples, and of the visible ones.
    pub fn totals(&self) -> Totals {
        let info = self.info();
        Totals {
            count: ratio(info.count, info.scale),
            period: ratio(info.period, info.scale),
            visible_count: ratio(info.visible_count, info.scale),
            visible_period: ratio(info.visible_period, info.scale),
        }
    }

    /// The entries, hottest first.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> {
        let sys::ph_hists_info { nr_entries, nr_keys, scale, base, .. } = self.info();
        (0..nr_entries).map(move |index| {
            let raw: sys::ph_hist_value =
                get(|out| unsafe { sys::ph_hists__value(self.as_raw(), index, out) });
            Entry {
                count: ratio(raw.count, scale),
                period: ratio(raw.period, scale),
                share: ratio(raw.period, base),
                children_count: ratio(raw.children_count, scale),
                children_period: ratio(raw.children_period, scale),
                children_share: ratio(raw.children_period, base),
                hists: self,
                index,
                nr_keys,
            }
        })
    }
}

impl<'a> Entry<'a> {
    /// Its value for the sort key at this place in the list. It panics if there are not so many.
    pub fn key(&self, key: u32) -> Key<'a> {
        assert!(key < self.nr_keys, "there is no key {key}, as the hists has {}", self.nr_keys);
        let raw: sys::ph_hist_key =
            get(|out| unsafe { sys::ph_hists__key(self.hists.as_raw(), self.index, key, out) });
        let unknown = raw.flags & sys::PH_HIST_KEY_UNKNOWN != 0;
        Key { text: unsafe { Name::new(raw.text) }, number: raw.number, unknown }
    }

    /// Its values for all the sort keys.
    pub fn keys(self) -> impl ExactSizeIterator<Item = Key<'a>> {
        (0..self.nr_keys).map(move |key| self.key(key))
    }
}
