// Writing definitions out, and the two verbs that do so.
#include <graft/opset/convert.ipp>
#include <graft/pad/pad.ipp>
#include <graft/pad/rule.ipp>
#include <graft/rewrite/indexed.ipp>
#include <graft/rewrite/written_out.ipp>
