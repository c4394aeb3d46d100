// What ONNX's specification allows of classical machine learning.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/ops/onnx/ml.hpp>

namespace graft {

template <> struct contract<onnx::ArrayFeatureExtractor> : clauses {
  static constexpr std::array all{takes("X Z", indices | float32 | float64 | string), takes("Y", int64)};
};
template <> struct contract<onnx::Binarizer> : clauses {
  static constexpr std::array all{takes("X Y", indices | float32 | float64)};
};
template <> struct contract<onnx::CastMap> : clauses {
  static constexpr std::array all{takes("X", {}).or_containers(), takes("Y", float32 | int64 | string)};
};
template <> struct contract<onnx::CategoryMapper> : clauses {
  static constexpr std::array all{takes("X", int64 | string), takes("output", int64 | string)};
};
template <> struct contract<onnx::DictVectorizer> : clauses {
  static constexpr std::array all{takes("X", {}).or_containers(), takes("output", float32 | float64 | int64 | string)};
};
template <> struct contract<onnx::FeatureVectorizer> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64), takes("Y", float32)};
};
template <> struct contract<onnx::Imputer> : clauses {
  static constexpr std::array all{takes("X Y", indices | float32 | float64)};
};
template <> struct contract<onnx::LabelEncoder> : clauses {
  static constexpr std::array all{takes("X", int64 | string),
                                  takes("X", float32).since(2),
                                  takes("X", float64 | int16 | int32).since(4),
                                  takes("output", int64 | string),
                                  takes("output", float32).since(2),
                                  takes("output", float64 | int16 | int32).since(4),
                                  has_attribute("classes_strings").until(1),
                                  has_attribute("default_float").since(2),
                                  has_attribute("keys_floats").since(2),
                                  has_attribute("keys_int64s").since(2),
                                  has_attribute("keys_strings").since(2),
                                  has_attribute("values_floats").since(2),
                                  has_attribute("values_int64s").since(2),
                                  has_attribute("values_strings").since(2),
                                  has_attribute("default_tensor").since(4),
                                  has_attribute("keys_tensor").since(4),
                                  has_attribute("values_tensor").since(4)};
};
template <> struct contract<onnx::LinearClassifier> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64), takes("Y", int64 | string),
                                  takes("Z", float32),
                                  one_of("post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT")};
};
template <> struct contract<onnx::LinearRegressor> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64), takes("Y", float32),
                                  one_of("post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT")};
};
template <> struct contract<onnx::Normalizer> : clauses {
  static constexpr std::array all{one_of("norm", "MAX L1 L2"), takes("X", indices | float32 | float64),
                                  takes("Y", float32)};
};
template <> struct contract<onnx::OneHotEncoder> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64 | string), takes("Y", float32)};
};
template <> struct contract<onnx::SVMClassifier> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64), takes("Y", int64 | string),
                                  takes("Z", float32),
                                  one_of("post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT")};
};
template <> struct contract<onnx::SVMRegressor> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64), takes("Y", float32),
                                  one_of("post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT")};
};
template <> struct contract<onnx::Scaler> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64), takes("Y", float32)};
};
template <> struct contract<onnx::TreeEnsemble> : clauses {
  static constexpr std::array all{takes("X Y", reals),
                                  has_attribute("leaf_targetids").needed(),
                                  has_attribute("leaf_weights").needed(),
                                  has_attribute("nodes_falseleafs").needed(),
                                  has_attribute("nodes_falsenodeids").needed(),
                                  has_attribute("nodes_featureids").needed(),
                                  has_attribute("nodes_modes").needed(),
                                  has_attribute("nodes_splits").needed(),
                                  has_attribute("nodes_trueleafs").needed(),
                                  has_attribute("nodes_truenodeids").needed(),
                                  has_attribute("tree_roots").needed()};
};
template <> struct contract<onnx::TreeEnsembleClassifier> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64),
                                  takes("Y", int64 | string),
                                  takes("Z", float32),
                                  one_of("post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT"),
                                  has_attribute("base_values_as_tensor").since(3),
                                  has_attribute("class_weights_as_tensor").since(3),
                                  has_attribute("nodes_hitrates_as_tensor").since(3),
                                  has_attribute("nodes_values_as_tensor").since(3)};
};
template <> struct contract<onnx::TreeEnsembleRegressor> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64),
                                  takes("Y", float32),
                                  one_of("post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT"),
                                  has_attribute("base_values_as_tensor").since(3),
                                  has_attribute("nodes_hitrates_as_tensor").since(3),
                                  has_attribute("nodes_values_as_tensor").since(3),
                                  has_attribute("target_weights_as_tensor").since(3)};
};
template <> struct contract<onnx::ZipMap> : clauses {
  static constexpr std::array all{takes("X", float32), takes("output", {}).or_containers()};
};

}  // namespace graft
