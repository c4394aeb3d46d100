#pragma once

#include <graft/ops/npu/caffe2.hpp>
#include <graft/ops/npu/int8_transpose.hpp>
#include <graft/ops/npu/one_hot.hpp>
#include <graft/ops/npu/torch.hpp>

namespace graft::npu {

template <class... Op> struct default_domain_family : family<in_default_domain<Op>...> {};

struct all : registry<family<Int8Transpose, NPUOneHot>, caffe2_family, torch_family,
                      default_domain_family<NPUOneHot, NPUAddRmsNorm, NPUDynamicQuant, NPUFastGelu, NPUFormatCast,
                                            NPUGeglu, NPUGroupNormSilu, NPUIndexing, NPUMish, NPURmsNorm, NPURoiAlign,
                                            NPURotaryMul, NPUSlice, NPUSoftmaxCrossEntropyWithLogits>> {};

}  // namespace graft::npu
