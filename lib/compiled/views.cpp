// Views and sort keys, and the streams and writers that read rows through them.
#include "perfhist/detail/port/writer_port.ipp"
#include "perfhist/detail/view/filters.ipp"
#include "perfhist/detail/view/name_pattern.ipp"
#include "perfhist/detail/view/naming.ipp"
#include "perfhist/detail/view/selection.ipp"
#include "perfhist/detail/view/window_rows.ipp"
#include "perfhist/impl/sort_keys.ipp"
#include "perfhist/impl/streams.ipp"
