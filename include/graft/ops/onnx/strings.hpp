#pragma once

#include <graft/ops/onnx/common.hpp>

namespace graft {

namespace onnx {
struct RegexFullMatch : category::pointwise {
  static constexpr schema decl =
      standard("RegexFullMatch", {20}, {"X"}, {bool_output}, {{"pattern", attribute_kind::string}});
};
struct StringConcat : category::elementwise {
  static constexpr schema decl = binary("StringConcat", 20, "Z");
};
struct StringNormalizer {
  static constexpr schema decl = unary("StringNormalizer", 10,
                                       {{"case_change_action", "NONE"},
                                        {"is_case_sensitive", 0},
                                        {"locale", attribute_kind::string},
                                        {"stopwords", attribute_kind::strings}});
};
struct StringSplit {
  static constexpr schema decl =
      standard("StringSplit", {20}, {"X"}, {"Y", {"Z", dtype::int64}},
               {{"delimiter", attribute_kind::string}, {"maxsplit", attribute_kind::integer}});
};
struct TfIdfVectorizer {
  static constexpr schema decl = standard("TfIdfVectorizer", {9}, {"X"}, {{"Y", dtype::float32}},
                                          {required("max_gram_length", attribute_kind::integer),
                                           required("max_skip_count", attribute_kind::integer),
                                           required("min_gram_length", attribute_kind::integer),
                                           required("mode", attribute_kind::string),
                                           required("ngram_counts", attribute_kind::integers),
                                           required("ngram_indexes", attribute_kind::integers),
                                           {"pool_int64s", attribute_kind::integers},
                                           {"pool_strings", attribute_kind::strings},
                                           {"weights", attribute_kind::reals}});
};
}  // namespace onnx

template <> struct contract<onnx::RegexFullMatch> : clauses {
  static constexpr auto all = std::array{takes("X", string), takes("Y", boolean)};
};
template <> struct contract<onnx::StringConcat> : clauses {
  static constexpr auto all = std::array{takes("A B Z", string)};
};

template <> struct contract<onnx::StringNormalizer> : clauses {
  static constexpr auto all = std::array{takes("X Y", string), one_of("case_change_action", "LOWER UPPER NONE")};
};
template <> struct shape_rule<onnx::StringNormalizer> {
  static void apply(context<onnx::StringNormalizer> c) {
    const shape dims = c.dims(0, 1, 2);
    const auto* stopwords = c.find<std::vector<std::string>>("stopwords");
    // Where every word goes, one empty string stays.
    c.set(0, stopwords == nullptr || stopwords->empty()
                 ? dims
                 : math::with(dims, dims.size() - 1, c.data_size("words", max(dims.back(), 1), 1)));
  }
};

template <> struct contract<onnx::StringSplit> : clauses {
  static constexpr auto all = std::array{takes("X", string), takes("Y", string), takes("Z", int64)};
};
template <> struct shape_rule<onnx::StringSplit> {
  static void apply(context<onnx::StringSplit> c) {
    c.set(0, math::joined(c.dims(0), {c.data_size("words")}));
    c.set(1, c.dims(0));
  }
};

template <> struct contract<onnx::TfIdfVectorizer> : clauses {
  static constexpr auto all =
      std::array{takes("X", indices | string), takes("Y", float32), one_of("mode", "TF IDF TFIDF")};
};
template <> struct shape_rule<onnx::TfIdfVectorizer> {
  static void apply(context<onnx::TfIdfVectorizer> c) {
    const std::vector<std::int64_t>& indexes = *c.find<std::vector<std::int64_t>>("ngram_indexes");
    const expr width = indexes.empty() ? 0 : expr(*std::ranges::max_element(indexes)) + 1;
    c.set(0, math::as_dims(c, c.dims(0, 0, 2).size() == 2 ? expr_list{c.dims(0)[0], width} : expr_list{width}));
  }
};
template <> struct slice_inferer<onnx::TfIdfVectorizer> {
  static void apply(slice_context<onnx::TfIdfVectorizer> c) {
    if (c.rank(0) == 2) c.pass(0, 0, 0);
  }
};

namespace onnx {
struct string_family : family<RegexFullMatch, StringConcat, StringNormalizer, StringSplit, TfIdfVectorizer> {};
}  // namespace onnx

}  // namespace graft
