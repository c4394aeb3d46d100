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
  static constexpr std::array all{takes("X", int64 | string),
                                  takes("output", int64 | string),
                                  has_attribute("cats_int64s", attribute_kind::integers),
                                  has_attribute("cats_strings", attribute_kind::strings),
                                  has_attribute("default_int64", attribute_kind::integer),
                                  has_attribute("default_string", attribute_kind::string)};
};
template <> struct contract<onnx::DictVectorizer> : clauses {
  static constexpr std::array all{takes("X", {}).or_containers(), takes("output", float32 | float64 | int64 | string)};
};
template <> struct contract<onnx::FeatureVectorizer> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64), takes("Y", float32)};
};
template <> struct contract<onnx::Imputer> : clauses {
  static constexpr std::array all{takes("X Y", indices | float32 | float64),
                                  has_attribute("imputed_value_floats", attribute_kind::reals),
                                  has_attribute("imputed_value_int64s", attribute_kind::integers),
                                  has_attribute("replaced_value_float", attribute_kind::real),
                                  has_attribute("replaced_value_int64", attribute_kind::integer)};
};
template <> struct contract<onnx::LabelEncoder> : clauses {
  static constexpr std::array all{takes("X", int64 | string),
                                  takes("X", float32).since(2),
                                  takes("X", float64 | int16 | int32).since(4),
                                  takes("output", int64 | string),
                                  takes("output", float32).since(2),
                                  takes("output", float64 | int16 | int32).since(4),
                                  has_attribute("classes_strings", attribute_kind::strings).until(1),
                                  has_attribute("default_int64", attribute_kind::integer),
                                  has_attribute("default_string", attribute_kind::string),
                                  has_attribute("default_float", attribute_kind::real).since(2),
                                  has_attribute("keys_floats", attribute_kind::reals).since(2),
                                  has_attribute("keys_int64s", attribute_kind::integers).since(2),
                                  has_attribute("keys_strings", attribute_kind::strings).since(2),
                                  has_attribute("values_floats").since(2),
                                  has_attribute("values_int64s").since(2),
                                  has_attribute("values_strings").since(2),
                                  has_attribute("default_tensor", attribute_kind::tensor).since(4),
                                  has_attribute("keys_tensor", attribute_kind::tensor).since(4),
                                  has_attribute("values_tensor").since(4)};
};
template <> struct contract<onnx::LinearClassifier> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64),
                                  takes("Y", int64 | string),
                                  takes("Z", float32),
                                  has_attribute("coefficients", attribute_kind::reals).needed(),
                                  has_attribute("multi_class", attribute_kind::integer),
                                  has_attribute("post_transform", attribute_kind::string),
                                  one_of("post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT")};
};
template <> struct contract<onnx::LinearRegressor> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64),
                                  takes("Y", float32),
                                  has_attribute("coefficients", attribute_kind::reals),
                                  has_attribute("intercepts", attribute_kind::reals),
                                  has_attribute("post_transform", attribute_kind::string),
                                  one_of("post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT")};
};
template <> struct contract<onnx::Normalizer> : clauses {
  static constexpr std::array all{one_of("norm", "MAX L1 L2"), takes("X", indices | float32 | float64),
                                  takes("Y", float32)};
};
template <> struct contract<onnx::OneHotEncoder> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64 | string), takes("Y", float32),
                                  has_attribute("zeros", attribute_kind::integer)};
};
template <> struct contract<onnx::SVMClassifier> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64),
                                  takes("Y", int64 | string),
                                  takes("Z", float32),
                                  has_attribute("coefficients", attribute_kind::reals),
                                  has_attribute("kernel_params", attribute_kind::reals),
                                  has_attribute("kernel_type", attribute_kind::string),
                                  has_attribute("post_transform", attribute_kind::string),
                                  one_of("post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT"),
                                  has_attribute("prob_b", attribute_kind::reals),
                                  has_attribute("rho", attribute_kind::reals),
                                  has_attribute("support_vectors", attribute_kind::reals)};
};
template <> struct contract<onnx::SVMRegressor> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64),
                                  takes("Y", float32),
                                  has_attribute("coefficients", attribute_kind::reals),
                                  has_attribute("kernel_params", attribute_kind::reals),
                                  has_attribute("kernel_type", attribute_kind::string),
                                  has_attribute("n_supports", attribute_kind::integer),
                                  has_attribute("one_class", attribute_kind::integer),
                                  has_attribute("post_transform", attribute_kind::string),
                                  one_of("post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT"),
                                  has_attribute("rho", attribute_kind::reals),
                                  has_attribute("support_vectors", attribute_kind::reals)};
};
template <> struct contract<onnx::Scaler> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64), takes("Y", float32),
                                  has_attribute("offset", attribute_kind::reals),
                                  has_attribute("scale", attribute_kind::reals)};
};
template <> struct contract<onnx::TreeEnsemble> : clauses {
  static constexpr std::array all{takes("X Y", reals),
                                  has_attribute("aggregate_function", attribute_kind::integer),
                                  has_attribute("leaf_targetids", attribute_kind::integers).needed(),
                                  has_attribute("leaf_weights", attribute_kind::tensor).needed(),
                                  has_attribute("membership_values", attribute_kind::tensor),
                                  has_attribute("nodes_falseleafs", attribute_kind::integers).needed(),
                                  has_attribute("nodes_falsenodeids", attribute_kind::integers).needed(),
                                  has_attribute("nodes_featureids", attribute_kind::integers).needed(),
                                  has_attribute("nodes_hitrates", attribute_kind::tensor),
                                  has_attribute("nodes_missing_value_tracks_true", attribute_kind::integers),
                                  has_attribute("nodes_modes", attribute_kind::tensor).needed(),
                                  has_attribute("nodes_splits", attribute_kind::tensor).needed(),
                                  has_attribute("nodes_trueleafs", attribute_kind::integers).needed(),
                                  has_attribute("nodes_truenodeids", attribute_kind::integers).needed(),
                                  has_attribute("post_transform", attribute_kind::integer),
                                  has_attribute("tree_roots", attribute_kind::integers).needed()};
};
template <> struct contract<onnx::TreeEnsembleClassifier> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64),
                                  takes("Y", int64 | string),
                                  takes("Z", float32),
                                  has_attribute("base_values", attribute_kind::reals),
                                  has_attribute("class_ids", attribute_kind::integers),
                                  has_attribute("class_nodeids", attribute_kind::integers),
                                  has_attribute("class_treeids", attribute_kind::integers),
                                  has_attribute("class_weights", attribute_kind::reals),
                                  has_attribute("nodes_falsenodeids", attribute_kind::integers),
                                  has_attribute("nodes_featureids", attribute_kind::integers),
                                  has_attribute("nodes_hitrates", attribute_kind::reals),
                                  has_attribute("nodes_missing_value_tracks_true", attribute_kind::integers),
                                  has_attribute("nodes_modes", attribute_kind::strings),
                                  has_attribute("nodes_nodeids", attribute_kind::integers),
                                  has_attribute("nodes_treeids", attribute_kind::integers),
                                  has_attribute("nodes_truenodeids", attribute_kind::integers),
                                  has_attribute("nodes_values", attribute_kind::reals),
                                  has_attribute("post_transform", attribute_kind::string),
                                  one_of("post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT"),
                                  has_attribute("base_values_as_tensor", attribute_kind::tensor).since(3),
                                  has_attribute("class_weights_as_tensor", attribute_kind::tensor).since(3),
                                  has_attribute("nodes_hitrates_as_tensor", attribute_kind::tensor).since(3),
                                  has_attribute("nodes_values_as_tensor", attribute_kind::tensor).since(3)};
};
template <> struct contract<onnx::TreeEnsembleRegressor> : clauses {
  static constexpr std::array all{takes("X", indices | float32 | float64),
                                  takes("Y", float32),
                                  has_attribute("aggregate_function", attribute_kind::string),
                                  has_attribute("base_values", attribute_kind::reals),
                                  has_attribute("nodes_falsenodeids", attribute_kind::integers),
                                  has_attribute("nodes_featureids", attribute_kind::integers),
                                  has_attribute("nodes_hitrates", attribute_kind::reals),
                                  has_attribute("nodes_missing_value_tracks_true", attribute_kind::integers),
                                  has_attribute("nodes_modes", attribute_kind::strings),
                                  has_attribute("nodes_nodeids", attribute_kind::integers),
                                  has_attribute("nodes_treeids", attribute_kind::integers),
                                  has_attribute("nodes_truenodeids", attribute_kind::integers),
                                  has_attribute("nodes_values", attribute_kind::reals),
                                  has_attribute("post_transform", attribute_kind::string),
                                  one_of("post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT"),
                                  has_attribute("target_ids", attribute_kind::integers),
                                  has_attribute("target_nodeids", attribute_kind::integers),
                                  has_attribute("target_treeids", attribute_kind::integers),
                                  has_attribute("target_weights", attribute_kind::reals),
                                  has_attribute("base_values_as_tensor", attribute_kind::tensor).since(3),
                                  has_attribute("nodes_hitrates_as_tensor", attribute_kind::tensor).since(3),
                                  has_attribute("nodes_values_as_tensor", attribute_kind::tensor).since(3),
                                  has_attribute("target_weights_as_tensor", attribute_kind::tensor).since(3)};
};
template <> struct contract<onnx::ZipMap> : clauses {
  static constexpr std::array all{takes("X", float32), takes("output", {}).or_containers(),
                                  has_attribute("classlabels_int64s", attribute_kind::integers)};
};

}  // namespace graft
