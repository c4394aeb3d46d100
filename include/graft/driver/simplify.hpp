// The verb `simplify`.
#pragma once

#include <filesystem>
#include <functional>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>
#include <graft/rewrite/simplify.hpp>

namespace graft::driver {

struct simplify_request {
  model_source source;
  inference_options sizes{};
  weight_folding weights = weight_folding::unless_magnified;
  std::filesystem::path output{};  // where to write the result, if anywhere
  model_judge judge{};
  std::set<std::string, std::less<>> skip{};  // the names of rewrites to leave out
  checking checks = checking::by_nodes;
  std::optional<std::int64_t> opset{};  // of the result
  bool spares_fusions = true;           // as in `simplify_options`
};

/// Of the main graph.
struct node_counts {
  std::size_t before = 0, after = 0;
};

struct simplify_report {
  graft::model model{};
  std::filesystem::path output{};
  node_counts nodes{};
  std::map<std::string, node_counts> operators{};
  std::string assumes{};  // what the result takes for granted
  std::vector<std::string> warnings{};
  std::map<std::string, std::size_t, std::less<>> rewrites{};  // how often each was applied
  /// The sizes of the file that was read and of the one that was written, without their external data.
  std::optional<std::int64_t> bytes_before{}, bytes_after{};
  std::vector<std::string> unchecked{};
  std::vector<std::string> unasked{};  // the assumptions that the request does not state
};

struct rewrites_report {
  std::vector<named_rewrite> rewrites;
  std::vector<std::string> warnings{};
};

result<simplify_report> simplify(const toolchain& tools, const simplify_request& asked);

/// What `simplify` applies, in its order.
result<rewrites_report> list_rewrites(const toolchain& tools);

[[nodiscard]] std::string to_text(const rewrites_report& report);
[[nodiscard]] std::string to_json(const rewrites_report& report);
[[nodiscard]] std::string to_text(const simplify_report& report);
[[nodiscard]] std::string to_json(const simplify_report& report);

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/simplify.ipp>
#endif
