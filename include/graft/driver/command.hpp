// The whole command, for any toolchain. Only this header needs CLI11, and only it prints.
#pragma once

#include <functional>
#include <graft/driver/analysed_model.hpp>
#include <graft/driver/toolchain.hpp>

namespace graft::driver {

struct simplify_request;

/// What happens once a report is printed. Taking a large model apart costs a fifth of the time of inferring it, which a
/// `main` that has nothing else to do can save by exiting.
enum class on_success : std::uint8_t { come_back, exit };

/// Runs the source of a request and the model that a verb has made of it at this many sizes, and compares them. Only
/// the source and the sizes of the request are set. graft runs no model itself, so `--check` needs a front end that
/// does.
using model_checker = std::function<result<>(const simplify_request& asked, const model& made, int sizes)>;

struct compare_request {
  model_source source;
  inference_options sizes{};
  std::string other{};  // the file of the second model
  std::int64_t runs = 3;
  std::optional<double> tolerance{};
  bool as_json = false;
};

/// The verb `compare`, which needs such a front end too. It prints its own report.
using model_comparer = std::function<result<>(const compare_request& asked)>;

/// Takes the arguments of `main`, and returns its status: 0 for success, 1 for a refusal and 2 for a usage error.
/// A toolchain that could not be put together is reported as a refusal.
[[nodiscard]] int run_command(int count, const char* const* words, const result<toolchain>& tools,
                              on_success then = on_success::come_back, const model_checker& checker = {},
                              const model_comparer& comparer = {});

}  // namespace graft::driver

#ifndef GRAFT_COMPILED
#include <graft/driver/command.ipp>
#endif
