#pragma once

#include <graft/ops/npu/ascend.hpp>
#include <graft/ops/npu/caffe2.hpp>
#include <graft/ops/npu/detection.hpp>
#include <graft/ops/npu/int8_transpose.hpp>
#include <graft/ops/npu/one_hot.hpp>
#include <graft/ops/npu/quantization.hpp>
#include <graft/ops/npu/recurrent.hpp>
#include <graft/ops/npu/torch.hpp>

namespace graft::npu {

/// Those that the default domain has at other opsets, or not at all.
struct irregular_family
    : family<NPUDeformableConv2d, in_default_domain<NPUDeformableConv2d, opset_range{9, 16}>, NPUGeluV2, NPUGroupQuant,
             in_default_domain<NPUGroupQuant, opset_range{8, 18}>, NPUWeightQuantBatchMatmulV2,
             in_default_domain<NPUWeightQuantBatchMatmulV2, opset_range{11, 19}>, WeightQuantBatchMatmulV2> {};

struct all : registry<family<Int8Transpose>, in_both_domains<NPUOneHot>, ascend_family, caffe2_family, detection_family,
                      irregular_family, quantization_family, recurrent_family, torch_family> {};

}  // namespace graft::npu
