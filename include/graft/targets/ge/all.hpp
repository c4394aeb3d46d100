// Every lowering into GE.
//
// GE has no operator for these, so they become gathers and arithmetic:
// - Pools: dilated averages, SAME_LOWER averages of dynamic sizes, LpPool with `ceil_mode` or with a window that may be
//   larger than the input, MaxPool's indices, and more than three spatial dims.
// - Resize with `antialias` or `keep_aspect_ratio_policy`.
// - Col2Im with uneven pads or other than two dims, LRN with an even window, and a ScatterND that multiplies.
// - ConvInteger, QLinearConv and STFT.
// - Unique along an axis. Every pair of slices is compared, so memory grows with the square of their number.
//
// These are refused:
// - The types uint4, float8e4m3fnuz and float8e5m2fnuz, and sparse tensors.
// - A float8 cast without saturation, and quantizing to a float type.
// - Casting or quantizing from or to float8e8m0, to int2 or uint2, or from int2, uint2 or int4 unless the input is a
//   constant.
// - Conv, ConvTranspose and GridSample in more than three spatial dims, and a ConvTranspose in float32 or float64 whose
//   kernel has no known size.
// - Resize with `antialias` or `keep_aspect_ratio_policy` that also has `tf_crop_and_resize`, or interpolates integers.
// - ConvInteger and QLinearConv with more than 65,793 products in one sum.
// - FusedConv and FusedGemm with Selu, ScaledTanh, ParametricSoftplus or Softsign.
// - MatMulNBits with `g_idx`, and QLinearAveragePool with both `ceil_mode` and `count_include_pad`.
// - onnxruntime's QuantizeLinear and DequantizeLinear with several scales and no `axis`.
// - Scan of opset 8, scatters with the reduction `mean`, and SpaceToDepth in the mode CRD.
// - DFT, and onnxruntime's attention operators, GatherBlockQuantized and NCHWc operators.
//
// Of the names that GE's ONNX plugins take, these have no lowering: AdaCast, AdaptiveAvgPool2d, AdaptiveMaxPool2d,
// BasicGRUInplaceFillWindowCache, BasicLSTMInplaceFillWindowCache, BatchMatMul, BatchMultiClassNMS, BoundingBoxDecode,
// Bucketize, Col2im, Corr, DeformableConv2D, DeformableOffsets, DynSeqOuter, GridSample3D, GridSampleV2, GroupNormRelu,
// LSTMP, MovingSumWithSigmoid, NMSRotated, NPUDtypeCast, PSROIPooling, PhonyConcat, PhonySplit, QuantBatchMatMul,
// RepeatWithPad, RoiAlignRotated, RoiExtractor, SparseToDense, TransArgb, and the Yolo operators.
#pragma once

#include <graft/targets/ge/arithmetic.hpp>
#include <graft/targets/ge/ascend.hpp>
#include <graft/targets/ge/attention.hpp>
#include <graft/targets/ge/caffe2.hpp>
#include <graft/targets/ge/control.hpp>
#include <graft/targets/ge/detection.hpp>
#include <graft/targets/ge/direct.hpp>
#include <graft/targets/ge/generators.hpp>
#include <graft/targets/ge/images.hpp>
#include <graft/targets/ge/int8_transpose.hpp>
#include <graft/targets/ge/layers.hpp>
#include <graft/targets/ge/legacy.hpp>
#include <graft/targets/ge/movement.hpp>
#include <graft/targets/ge/one_hot.hpp>
#include <graft/targets/ge/phases.hpp>
#include <graft/targets/ge/pools.hpp>
#include <graft/targets/ge/torch.hpp>
#include <graft/targets/ge/types.hpp>
#include <graft/targets/ge/windows.hpp>
#include <graft/targets/standard/all.hpp>

template <> inline constexpr bool graft::detail::sees_builtin_lowerings<graft::ge::target> = true;
