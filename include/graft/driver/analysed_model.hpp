// Where a model comes from, and a model that is owned together with its analysis.
#pragma once

#include <functional>
#include <graft/infer/analysis.hpp>

namespace graft {
enum class om_contents : std::uint8_t;
}

namespace graft::driver {

namespace detail {
template <class T>
concept path_like = requires(const T& file) { file.string(); };
}  // namespace detail

/// If a request has one, it sees the model that the verb has made before that is written, and can refuse it.
using model_judge = std::function<result<>(const model& made)>;

/// A file, the bytes of an `.onnx` file, or a model that is at hand.
class model_source {
 public:
  model_source(const char* file);
  model_source(std::string file);
  model_source(std::string_view file) : model_source(std::string(file)) {}
  /// Takes a `std::filesystem::path`, whose header would add a quarter to the compile time of a small program.
  template <detail::path_like Path> model_source(const Path& file) : model_source(file.string()) {}
  model_source(model loaded);
  explicit model_source(blob onnx_bytes);

  /// A model of the caller's own. It shares its weights with the source.
  [[nodiscard]] result<model> load() const;
  [[nodiscard]] result<model> load(om_contents contents) const;

  /// The same source, in which an input that has an initializer is a constant.
  [[nodiscard]] model_source with_fixed_initializers() const;
  [[nodiscard]] bool fixes_initializers() const { return fixes_initializers_; }

  /// The same source, in which an input is a constant. `elements` are as in `true`, `0.5` or `[0, 1, 0]`.
  [[nodiscard]] model_source with_constant(std::string input, std::string elements) const;
  /// Each such input with its elements.
  [[nodiscard]] const text_pairs& constants() const { return constants_; }

  /// Empty unless the source is a file.
  [[nodiscard]] const std::string& file() const { return file_; }

 private:
  std::string file_;
  std::optional<blob> bytes_;
  std::shared_ptr<const model> loaded_;
  text_pairs constants_;
  bool fixes_initializers_ = false;
};

/// Copies share both parts, and keep them alive. Like an analysis, it is for one thread at a time.
class analysed_model {
 public:
  [[nodiscard]] const graft::model& model() const { return known_->source(); }
  [[nodiscard]] const analysis& known() const { return *known_; }

  [[nodiscard]] const fact& operator[](value_id id) const& { return known()[id]; }
  [[nodiscard]] const fact& operator[](std::string_view name) const& { return known()[name]; }
  /// The fact would outlive a temporary, which it points into.
  const fact& operator[](value_id) const&& = delete;
  const fact& operator[](std::string_view) const&& = delete;
  [[nodiscard]] std::string_view name(value_id id) const { return model().main.values.name(id); }
  /// The value of this name in the main graph.
  [[nodiscard]] result<value_id> find(std::string_view name) const;

  [[nodiscard]] std::vector<value_id> inputs() const;
  [[nodiscard]] std::vector<value_id> outputs() const;
  /// What the nodes of the main graph compute, in their order.
  [[nodiscard]] std::vector<value_id> computed() const;

 private:
  friend result<analysed_model> analyse(const model_source&, const inference_table&, const inference_options&);
  explicit analysed_model(std::shared_ptr<const analysis> known) : known_(std::move(known)) {}

  std::shared_ptr<const analysis> known_;
};

/// Loads a model and infers it.
result<analysed_model> analyse(const model_source& source, const inference_table& rules,
                               const inference_options& sizes);
result<analysed_model> analyse(const model_source& source, const inference_table& rules);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/analysed_model.ipp>
#endif
