// What the rules and inferers of all dialects share.
#include <graft/infer/math/arithmetic.ipp>
#include <graft/infer/math/broadcast.ipp>
#include <graft/infer/math/concat.ipp>
#include <graft/infer/math/control.ipp>
#include <graft/infer/math/dense.ipp>
#include <graft/infer/math/gather.ipp>
#include <graft/infer/math/matmul.ipp>
#include <graft/infer/math/reduce.ipp>
#include <graft/infer/math/reshape.ipp>
#include <graft/infer/math/strided.ipp>
#include <graft/infer/math/window.ipp>
#include <graft/slice/math/reshape.ipp>
#include <graft/slice/math/resize.ipp>
#include <graft/slice/math/window.ipp>
