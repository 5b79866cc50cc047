#include "perfhist/impl/heap.ipp"
