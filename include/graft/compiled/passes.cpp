// Slicing, lowering and rewriting.
#include <graft/cost/estimate.ipp>
#include <graft/cost/liveness.ipp>
#include <graft/lower/builder.ipp>
#include <graft/lower/lower.ipp>
#include <graft/rewrite/checks.ipp>
#include <graft/rewrite/editor.ipp>
#include <graft/rewrite/extract.ipp>
#include <graft/rewrite/rounding.ipp>
#include <graft/rewrite/simplify.ipp>
#include <graft/rewrite/site.ipp>
#include <graft/slice/derived.ipp>
#include <graft/slice/ge_layout.ipp>
#include <graft/slice/inferer.ipp>
#include <graft/slice/slice.ipp>
#include <graft/slice/swept_axis.ipp>
#include <graft/slice/trace.ipp>
