// Writing definitions out, the verbs that do so, and the smaller passes on batches and stages.
#include <graft/opset/convert.ipp>
#include <graft/pad/pad.ipp>
#include <graft/pad/rule.ipp>
#include <graft/rewrite/batch.ipp>
#include <graft/rewrite/indexed.ipp>
#include <graft/rewrite/stages.ipp>
#include <graft/rewrite/written_out.ipp>
#include <graft/slice/independent.ipp>
