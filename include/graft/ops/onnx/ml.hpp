// The domain ai.onnx.ml.
#pragma once

#include <graft/ops/onnx/common.hpp>
#include <numeric>

namespace graft {

namespace onnx {
inline constexpr port float_output{"Y", dtype::float32};

[[nodiscard]] constexpr schema ml(std::string_view name, const output_ports& outputs,
                                  const attribute_specs& attributes = {}, const input_ports& inputs = {"X"},
                                  int since = 1) {
  return {"ai.onnx.ml", name, {since}, inputs, outputs, attributes};
}
inline constexpr output_ports labels_and_scores{{"Y", dtype::int64}, {"Z", dtype::float32}};

inline constexpr type_set features = clauses::indices | clauses::float32 | clauses::float64;
inline constexpr clause transforms_scores =
    clauses::one_of("post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT");

inline constexpr attribute_specs support_vector_attributes{{"coefficients", attribute_kind::reals},
                                                           {"kernel_params", attribute_kind::reals},
                                                           {"kernel_type", "LINEAR"},
                                                           {"post_transform", "NONE"},
                                                           {"rho", attribute_kind::reals},
                                                           {"support_vectors", attribute_kind::reals}};
inline constexpr attribute_specs tree_attributes{{"base_values", attribute_kind::reals},
                                                 {"base_values_as_tensor", attribute_kind::tensor},
                                                 {"nodes_falsenodeids", attribute_kind::integers},
                                                 {"nodes_featureids", attribute_kind::integers},
                                                 {"nodes_hitrates", attribute_kind::reals},
                                                 {"nodes_hitrates_as_tensor", attribute_kind::tensor},
                                                 {"nodes_missing_value_tracks_true", attribute_kind::integers},
                                                 {"nodes_modes", attribute_kind::strings},
                                                 {"nodes_nodeids", attribute_kind::integers},
                                                 {"nodes_treeids", attribute_kind::integers},
                                                 {"nodes_truenodeids", attribute_kind::integers},
                                                 {"nodes_values", attribute_kind::reals},
                                                 {"nodes_values_as_tensor", attribute_kind::tensor},
                                                 {"post_transform", "NONE"}};

struct ArrayFeatureExtractor {
  static constexpr schema decl = ml("ArrayFeatureExtractor", {"Z"}, {}, {"X", "Y"});
};
struct Binarizer : category::pointwise, category::discontinuous {
  static constexpr schema decl = ml("Binarizer", {"Y"}, {{"threshold", 0.0}});
};
struct CastMap {
  static constexpr schema decl =
      ml("CastMap", {float_output}, {{"cast_to", "TO_FLOAT"}, {"map_form", "DENSE"}, {"max_map", 1}});
};
struct CategoryMapper : category::pointwise {
  static constexpr schema decl = ml("CategoryMapper", {typed_by_rule},
                                    {{"cats_int64s", attribute_kind::integers},
                                     {"cats_strings", attribute_kind::strings},
                                     {"default_int64", -1},
                                     {"default_string", "_Unused"}});
};
struct DictVectorizer {
  static constexpr schema decl =
      ml("DictVectorizer", {typed_by_rule},
         {{"int64_vocabulary", attribute_kind::integers}, {"string_vocabulary", attribute_kind::strings}});
};
struct FeatureVectorizer {
  static constexpr schema decl =
      ml("FeatureVectorizer", {float_output}, {{"inputdimensions", attribute_kind::integers}}, {"X..."});
};
struct Imputer : category::same_shape, category::discontinuous {
  static constexpr schema decl = ml("Imputer", {"Y"},
                                    {{"imputed_value_floats", attribute_kind::reals},
                                     {"imputed_value_int64s", attribute_kind::integers},
                                     {"replaced_value_float", 0.0},
                                     {"replaced_value_int64", 0}});
};
struct LabelEncoder : category::pointwise, category::discontinuous {
  static constexpr schema decl = ml("LabelEncoder", {typed_by_rule},
                                    {{"values_floats", attribute_kind::reals},
                                     {"values_int64s", attribute_kind::integers},
                                     {"values_strings", attribute_kind::strings},
                                     {"values_tensor", attribute_kind::tensor},
                                     {"classes_strings", attribute_kind::strings},
                                     {"default_float", -0.0},
                                     {"default_int64", -1},
                                     {"default_string", "_Unused"},
                                     {"default_tensor", attribute_kind::tensor},
                                     {"keys_floats", attribute_kind::reals},
                                     {"keys_int64s", attribute_kind::integers},
                                     {"keys_strings", attribute_kind::strings},
                                     {"keys_tensor", attribute_kind::tensor}});
};
struct LinearClassifier {
  static constexpr schema decl = ml("LinearClassifier", labels_and_scores,
                                    {{"classlabels_ints", attribute_kind::integers},
                                     {"classlabels_strings", attribute_kind::strings},
                                     {"intercepts", attribute_kind::reals},
                                     required("coefficients", attribute_kind::reals),
                                     {"multi_class", 0},
                                     {"post_transform", "NONE"}});
};
struct LinearRegressor {
  static constexpr schema decl = ml("LinearRegressor", {float_output},
                                    {{"targets", 1},
                                     {"coefficients", attribute_kind::reals},
                                     {"intercepts", attribute_kind::reals},
                                     {"post_transform", "NONE"}});
};
struct Normalizer : category::same_shape {
  static constexpr schema decl = ml("Normalizer", {float_output}, {{"norm", "MAX"}});
};
struct OneHotEncoder : category::discontinuous {
  static constexpr schema decl =
      ml("OneHotEncoder", {float_output},
         {{"cats_int64s", attribute_kind::integers}, {"cats_strings", attribute_kind::strings}, {"zeros", 1}});
};
struct SVMClassifier {
  static constexpr schema decl = ml("SVMClassifier", labels_and_scores,
                                    support_vector_attributes.with({{"classlabels_ints", attribute_kind::integers},
                                                                    {"classlabels_strings", attribute_kind::strings},
                                                                    {"prob_a", attribute_kind::reals},
                                                                    {"prob_b", attribute_kind::reals},
                                                                    {"vectors_per_class", attribute_kind::integers}}));
};
struct SVMRegressor {
  static constexpr schema decl =
      ml("SVMRegressor", {float_output}, support_vector_attributes.with({{"n_supports", 0}, {"one_class", 0}}));
};
struct Scaler : category::same_shape {
  static constexpr schema decl =
      ml("Scaler", {float_output}, {{"offset", attribute_kind::reals}, {"scale", attribute_kind::reals}});
};
struct TreeEnsemble : category::discontinuous {
  static constexpr schema decl = ml("TreeEnsemble", {"Y"},
                                    {{"n_targets", attribute_kind::integer},
                                     {"aggregate_function", 1},
                                     {"leaf_targetids", attribute_kind::integers},
                                     {"leaf_weights", attribute_kind::tensor},
                                     {"membership_values", attribute_kind::tensor},
                                     {"nodes_falseleafs", attribute_kind::integers},
                                     {"nodes_falsenodeids", attribute_kind::integers},
                                     {"nodes_featureids", attribute_kind::integers},
                                     {"nodes_hitrates", attribute_kind::tensor},
                                     {"nodes_missing_value_tracks_true", attribute_kind::integers},
                                     {"nodes_modes", attribute_kind::tensor},
                                     {"nodes_splits", attribute_kind::tensor},
                                     {"nodes_trueleafs", attribute_kind::integers},
                                     {"nodes_truenodeids", attribute_kind::integers},
                                     {"post_transform", 0},
                                     {"tree_roots", attribute_kind::integers}},
                                    {"X"}, 5);
};
struct TreeEnsembleClassifier {
  static constexpr schema decl = ml("TreeEnsembleClassifier", labels_and_scores,
                                    tree_attributes.with({{"classlabels_int64s", attribute_kind::integers},
                                                          {"classlabels_strings", attribute_kind::strings},
                                                          {"class_ids", attribute_kind::integers},
                                                          {"class_nodeids", attribute_kind::integers},
                                                          {"class_treeids", attribute_kind::integers},
                                                          {"class_weights", attribute_kind::reals},
                                                          {"class_weights_as_tensor", attribute_kind::tensor}}));
};
struct TreeEnsembleRegressor : category::discontinuous {
  static constexpr schema decl = ml("TreeEnsembleRegressor", {float_output},
                                    tree_attributes.with({{"n_targets", attribute_kind::integer},
                                                          {"aggregate_function", "SUM"},
                                                          {"target_ids", attribute_kind::integers},
                                                          {"target_nodeids", attribute_kind::integers},
                                                          {"target_treeids", attribute_kind::integers},
                                                          {"target_weights", attribute_kind::reals},
                                                          {"target_weights_as_tensor", attribute_kind::tensor}}));
};
struct ZipMap {
  static constexpr schema decl =
      ml("ZipMap", {typed_by_rule},
         {{"classlabels_strings", attribute_kind::strings}, {"classlabels_int64s", attribute_kind::integers}});
};

template <class T> [[nodiscard]] std::int64_t length_of(const std::vector<T>* list) {
  return list != nullptr ? to_signed(list->size()) : 0;
}

/// The number of samples; a tensor of rank 1 is one sample.
[[nodiscard]] inline expr samples(node_context c) { return c.dims(0, 1).size() > 1 ? c.dims(0)[0] : 1; }

inline void regress(node_context c, expr targets) { c.set(0, math::as_dims(c, {samples(c), targets})); }

inline void classify(node_context c, const std::vector<std::string>* names, expr scores) {
  if (length_of(names) > 0) c.set_type(0, dtype::string);
  c.set(0, {samples(c)});
  c.set(1, {samples(c), scores});
}

[[nodiscard]] inline dtype string_or_number(dtype other) {
  return other == dtype::undefined ? other : other == dtype::string ? dtype::int64 : dtype::string;
}
}  // namespace onnx

template <> struct contract<onnx::Binarizer> : clauses {
  static constexpr auto all = std::array{takes("X Y", onnx::features)};
};
template <> struct contract<onnx::FeatureVectorizer> : clauses {
  static constexpr auto all = std::array{takes("X", onnx::features), takes("Y", float32)};
};
template <> struct contract<onnx::LinearClassifier> : clauses {
  static constexpr auto all =
      std::array{takes("X", onnx::features), takes("Y", int64 | string), takes("Z", float32), onnx::transforms_scores};
};
template <> struct contract<onnx::LinearRegressor> : clauses {
  static constexpr auto all = std::array{takes("X", onnx::features), takes("Y", float32), onnx::transforms_scores};
};
template <> struct contract<onnx::Normalizer> : clauses {
  static constexpr auto all = std::array{one_of("norm", "MAX L1 L2"), takes("X", onnx::features), takes("Y", float32)};
};
template <> struct contract<onnx::Imputer> : contract<onnx::Binarizer> {};
template <> struct contract<onnx::SVMClassifier> : contract<onnx::LinearClassifier> {};
template <> struct contract<onnx::SVMRegressor> : contract<onnx::LinearRegressor> {};
template <> struct contract<onnx::Scaler> : contract<onnx::FeatureVectorizer> {};

template <> struct contract<onnx::ArrayFeatureExtractor> : clauses {
  static constexpr auto all = std::array{takes("X Z", onnx::features | string), takes("Y", int64)};
};
template <> struct shape_rule<onnx::ArrayFeatureExtractor> {
  static void apply(context<onnx::ArrayFeatureExtractor> c) {
    const shape x = c.dims(0, 1);
    c.set(0, math::joined(x.size() == 1 ? shape{1} : math::part_of(x, 0, x.size() - 1), {product(c.dims(1))}));
  }
};

template <> struct contract<onnx::CastMap> : clauses {
  static constexpr auto all = std::array{takes("X", {}).or_containers(), takes("Y", float32 | int64 | string)};
};
template <> struct shape_rule<onnx::CastMap> {
  static void apply(context<onnx::CastMap> c) {
    if (c.text("cast_to") != "TO_FLOAT") c.set_type(0, c.text("cast_to") == "TO_STRING" ? dtype::string : dtype::int64);
    c.set(0, math::as_dims(c, {1, c.text("map_form") == "DENSE" ? c.data_size("entries") : c.integer("max_map")}));
  }
};

template <> struct contract<onnx::CategoryMapper> : clauses {
  static constexpr auto all = std::array{takes("X", int64 | string), takes("output", int64 | string)};
};
template <> struct shape_rule<onnx::CategoryMapper> {
  static void apply(context<onnx::CategoryMapper> c) {
    c.set_type(0, onnx::string_or_number(c.type(0)));
    c.set(0, c.dims(0));
  }
};

template <> struct contract<onnx::DictVectorizer> : clauses {
  static constexpr auto all =
      std::array{takes("X", {}).or_containers(), takes("output", float32 | float64 | int64 | string)};
};
template <> struct shape_rule<onnx::DictVectorizer> {
  static void apply(context<onnx::DictVectorizer> c) {
    if (!c.input(0).items.empty()) c.set_type(0, c.input(0).items[0].type);
    c.set(0, {1, onnx::length_of(c.find<std::vector<std::int64_t>>("int64_vocabulary")) +
                     onnx::length_of(c.find<std::vector<std::string>>("string_vocabulary"))});
  }
};

template <> struct shape_rule<onnx::FeatureVectorizer> {
  static void apply(context<onnx::FeatureVectorizer> c) {
    expr width;
    if (const auto* widths = c.find<std::vector<std::int64_t>>("inputdimensions"))
      width = std::accumulate(widths->begin(), widths->end(), expr(0));
    onnx::regress(c, width);
  }
};

template <> struct contract<onnx::LabelEncoder> : clauses {
  static constexpr auto all = std::array{takes("X", int64 | string),
                                         takes("X", float32).since(2),
                                         takes("X", float64 | int16 | int32).since(4),
                                         takes("output", int64 | string),
                                         takes("output", float32).since(2),
                                         takes("output", float64 | int16 | int32).since(4),
                                         has_attribute("classes_strings").until(1),
                                         has_attribute("default_float keys_floats keys_int64s keys_strings").since(2),
                                         has_attribute("values_floats values_int64s values_strings").since(2),
                                         has_attribute("default_tensor keys_tensor values_tensor").since(4)};
};
template <> struct shape_rule<onnx::LabelEncoder> {
  static void apply(context<onnx::LabelEncoder> c) {
    const auto* values = c.find<tensor>("values_tensor");
    c.set_type(0, values != nullptr           ? values->type
                  : c.given("values_floats")  ? dtype::float32
                  : c.given("values_int64s")  ? dtype::int64
                  : c.given("values_strings") ? dtype::string
                                              : onnx::string_or_number(c.type(0)));
    c.set(0, c.dims(0));
  }
};

template <> struct shape_rule<onnx::LinearClassifier> {
  static void apply(context<onnx::LinearClassifier> c) {
    const auto* names = c.find<std::vector<std::string>>("classlabels_strings");
    const std::int64_t classes = onnx::length_of(names) +
                                 onnx::length_of(c.find<std::vector<std::int64_t>>("classlabels_ints")),
                       planes = onnx::length_of(c.find<std::vector<float>>("intercepts"));
    onnx::classify(c, names, planes == 1 && classes == 2 ? 2 : planes > 0 ? planes : expr());
  }
};

template <> struct shape_rule<onnx::SVMClassifier> {
  static void apply(context<onnx::SVMClassifier> c) {
    const auto* names = c.find<std::vector<std::string>>("classlabels_strings");
    const std::int64_t classes =
        onnx::length_of(names) + onnx::length_of(c.find<std::vector<std::int64_t>>("classlabels_ints"));
    // Without probabilities, support vectors score each pair of classes.
    const bool by_pairs = classes > 2 && onnx::length_of(c.find<std::vector<float>>("prob_a")) == 0 &&
                          onnx::length_of(c.find<std::vector<std::int64_t>>("vectors_per_class")) > 0;
    onnx::classify(c, names, by_pairs ? classes * (classes - 1) / 2 : classes);
  }
};

template <> struct contract<onnx::TreeEnsembleClassifier> : clauses {
  static constexpr auto all = std::array{takes("X", onnx::features),
                                         takes("Y", int64 | string),
                                         takes("Z", float32),
                                         onnx::transforms_scores,
                                         has_attribute("base_values_as_tensor class_weights_as_tensor").since(3),
                                         has_attribute("nodes_hitrates_as_tensor nodes_values_as_tensor").since(3)};
};
template <> struct shape_rule<onnx::TreeEnsembleClassifier> {
  static void apply(context<onnx::TreeEnsembleClassifier> c) {
    const auto* names = c.find<std::vector<std::string>>("classlabels_strings");
    onnx::classify(c, names,
                   onnx::length_of(names) + onnx::length_of(c.find<std::vector<std::int64_t>>("classlabels_int64s")));
  }
};

template <> struct shape_rule<onnx::LinearRegressor> {
  static void apply(context<onnx::LinearRegressor> c) { onnx::regress(c, c.integer("targets")); }
};
template <> struct shape_rule<onnx::SVMRegressor> {
  static void apply(context<onnx::SVMRegressor> c) { onnx::regress(c, 1); }
};
template <> struct contract<onnx::TreeEnsemble> : clauses {
  static constexpr auto all = std::array{
      takes("X Y", reals), has_attribute("leaf_targetids leaf_weights nodes_falseleafs").needed(),
      has_attribute("nodes_falsenodeids nodes_featureids nodes_modes").needed(),
      has_attribute("nodes_splits nodes_trueleafs nodes_truenodeids").needed(), has_attribute("tree_roots").needed()};
};
template <> struct shape_rule<onnx::TreeEnsemble> {
  static void apply(context<onnx::TreeEnsemble> c) {
    onnx::regress(c, c.given("n_targets") ? c.integer("n_targets") : expr());
  }
};
template <> struct contract<onnx::TreeEnsembleRegressor> : clauses {
  static constexpr auto all = std::array{takes("X", onnx::features), takes("Y", float32), onnx::transforms_scores,
                                         has_attribute("base_values_as_tensor nodes_hitrates_as_tensor").since(3),
                                         has_attribute("nodes_values_as_tensor target_weights_as_tensor").since(3)};
};
template <> struct shape_rule<onnx::TreeEnsembleRegressor> {
  static void apply(context<onnx::TreeEnsembleRegressor> c) {
    onnx::regress(c, c.given("n_targets") ? c.integer("n_targets") : expr());
  }
};

template <> struct contract<onnx::OneHotEncoder> : clauses {
  static constexpr auto all = std::array{takes("X", onnx::features | string), takes("Y", float32)};
};
template <> struct shape_rule<onnx::OneHotEncoder> {
  static void apply(context<onnx::OneHotEncoder> c) {
    c.set(0, math::joined(c.dims(0), {onnx::length_of(c.find<std::vector<std::int64_t>>("cats_int64s")) +
                                      onnx::length_of(c.find<std::vector<std::string>>("cats_strings"))}));
  }
};

template <> struct contract<onnx::ZipMap> : clauses {
  static constexpr auto all = std::array{takes("X", float32), takes("output", {}).or_containers()};
};
template <> struct shape_rule<onnx::ZipMap> {
  static void apply(context<onnx::ZipMap> c) {
    const fact score = c.space().tensor_of(dtype::float32, {});
    const fact map{.kind = value_kind::map,
                   .type = c.given("classlabels_strings") ? dtype::string : dtype::int64,
                   .items = c.space().keep(std::span(&score, 1))};
    c.set(0, fact{.kind = value_kind::sequence,
                  .length = c.input(0).ranked ? onnx::samples(c) : expr(),
                  .items = c.space().keep(std::span(&map, 1))});
  }
};

template <> struct cost_rule<onnx::LinearClassifier> : math::unknown_work {};
template <> struct cost_rule<onnx::LinearRegressor> : math::unknown_work {};
template <> struct cost_rule<onnx::SVMClassifier> : math::unknown_work {};
template <> struct cost_rule<onnx::SVMRegressor> : math::unknown_work {};

namespace onnx {
struct ml_family
    : family<ArrayFeatureExtractor, Binarizer, CastMap, CategoryMapper, DictVectorizer, FeatureVectorizer, Imputer,
             LabelEncoder, LinearClassifier, LinearRegressor, Normalizer, OneHotEncoder, SVMClassifier, SVMRegressor,
             Scaler, TreeEnsemble, TreeEnsembleClassifier, TreeEnsembleRegressor, ZipMap> {};
}  // namespace onnx

}  // namespace graft
