// Definitions: their trees, the built-in ones' mathematics, the interpreter and formulas.
#include <graft/define/define.ipp>
#include <graft/define/formulas.ipp>
#include <graft/define/interpret.ipp>
#include <graft/define/math/movement.ipp>
#include <graft/define/math/products.ipp>
#include <graft/define/math/recurrent.ipp>
#include <graft/define/math/reductions.ipp>
#include <graft/define/math/resize.ipp>
#include <graft/define/math/sampling.ipp>
#include <graft/define/numbers.ipp>
#include <graft/define/print.ipp>
#include <graft/define/tables.ipp>
#include <graft/infer/definition.ipp>
#include <graft/infer/scalar.ipp>
