// Turning a model of dynamic sizes into one of fixed shapes, which gives the same results at every smaller size.
#pragma once

#include <graft/check/contract.hpp>
#include <graft/pad/rule.hpp>
#include <graft/rewrite/checks.hpp>
#include <graft/rewrite/simplify.hpp>
#include <graft/slice/inferer.hpp>

namespace graft {

/// The key of the metadata that holds a `pad_layout` as JSON.
inline constexpr std::string_view pad_key = "graft.pad";

/// How a padded model is called.
struct pad_layout {
  /// `port` is a list of one int32 that holds the true size: an input, or an output if the data decides it.
  struct size {
    std::string symbol, port;
    std::int64_t most = 0;
  };
  /// An input or an output, with its true dims as Python expressions in the symbols.
  struct tensor_port {
    std::string name;
    std::vector<std::string> dims;
  };
  std::vector<size> sizes{}, decided{};
  std::vector<tensor_port> inputs{}, outputs{};
  std::vector<std::string> guards{};  // what the original needs of the sizes, in the same notation
};

[[nodiscard]] std::string to_json(const pad_layout& layout);

struct pad_options {
  inference_options sizes{};
  /// The largest value of each dynamic dim of the inputs, and of sizes that the data decides, by their names.
  bindings to{};
  std::optional<std::int64_t> opset{};
  checking checks = checking::by_nodes;
};

struct padded {
  graft::model model{};
  pad_layout layout{};
  /// Where the result holds, and those of these conditions outside which it may give other numbers.
  std::vector<std::string> assumes{}, unchecked{};
  std::vector<std::string> warnings{};
};

/// The tables that padding takes. They must outlive the call.
struct padding_tools {
  const inference_table& rules;
  const slicing_table& inferers;
  const padding_table& paddings;
  const contract_table& contracts;
  const rewrite_set& rewrites;
};

/// A standard ONNX model whose outputs have those of `source` in their leading corners. The error lists every node that
/// cannot be padded.
result<padded> pad(model source, const padding_tools& tools, const pad_options& options);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/pad/pad.ipp>
#endif
