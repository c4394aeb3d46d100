// Slicing, lowering and rewriting.
#include <graft/lower/builder.ipp>
#include <graft/lower/lower.ipp>
#include <graft/rewrite/cost.ipp>
#include <graft/rewrite/editor.ipp>
#include <graft/rewrite/extract.ipp>
#include <graft/rewrite/named.ipp>
#include <graft/rewrite/rewrite.ipp>
#include <graft/rewrite/rounding.ipp>
#include <graft/rewrite/simplify.ipp>
#include <graft/rewrite/site.ipp>
#include <graft/rewrite/tile.ipp>
#include <graft/slice/ge_layout.ipp>
#include <graft/slice/inferer.ipp>
#include <graft/slice/region.ipp>
#include <graft/slice/single.ipp>
#include <graft/slice/slice.ipp>
