#pragma once

#include <graft/check/check.hpp>
#include <graft/driver/detail/output.hpp>
#include <graft/driver/lower.hpp>
#include <graft/lower/lower.hpp>

namespace graft::driver {

namespace detail {
/// GE's operators take words and types that ONNX's do not, and an expansion may use those of a later opset.
inline result<> check_raised(const toolchain& tools, const model& raised) {
  result<findings> found = graft::check(raised, *tools.rules, *tools.contracts);
  // Runtimes take an input of any rank, and the source had one.
  if (found) std::erase_if(found->faults, [](const finding& fault) { return fault.topic == fault_topic::input_shape; });
  if (!found || found->faults.empty()) return {};
  return error{"the raised model would not be valid: " + found->faults[0].message, error_kind::model,
               found->faults[0].node};
}
}  // namespace detail

GRAFT_INLINE result<lower_report> lower(const toolchain& tools, const lower_request& asked) {
  result<model> source = asked.source.load();
  if (!source) return source.error();
  detail::destination output(tools, asked, *source);
  const std::size_t before = source->main.nodes.size();
  // A fault that an ONNX model had before is not the lowering's.
  const bool raises =
      asked.target == dialect::onnx && (source->dialect == dialect::ge || detail::check_raised(tools, *source));
  if (asked.opset && asked.target != dialect::onnx)
    return failure(error_kind::request, {"a GE model has no opset; --opset goes with --to onnx"});
  const lowering_options options{asked.sizes, asked.keep_calls, asked.checks};
  result<lowered> out = asked.target == dialect::ge
                            ? graft::lower(std::move(*source), *tools.rules, *tools.lowerings, options)
                            : graft::lower(std::move(*source), *tools.rules, *tools.raisings, options);
  if (!out) return out.error();
  if (const result<> valid = raises ? detail::check_raised(tools, out->model) : result<>(); !valid)
    return valid.error();
  if (const result<> converted = detail::retarget(tools, out->model, asked.opset, asked.sizes.monitor, out->warnings);
      !converted)
    return converted.error();
  if (const result<> saved = output.save(out->model, out->warnings); !saved) return saved.error();
  const std::size_t after = out->model.main.nodes.size();
  return lower_report{std::move(out->model),    asked.output, before, after, std::move(out->warnings),
                      std::move(out->unchecked)};
}

GRAFT_INLINE std::string to_text(const lower_report& report) {
  return concat({"nodes: ", report.nodes_before, " before, ", report.nodes_after, " after\n",
                 detail::wrote(report.output), detail::where_it_holds(report.model, report.unchecked)});
}

GRAFT_INLINE std::string to_json(const lower_report& report) {
  return detail::one_line({{"output", report.output.string()},
                           {"nodes_before", report.nodes_before},
                           {"nodes_after", report.nodes_after},
                           {"assumes", detail::assumes(report.model)},
                           {"unchecked", report.unchecked}});
}

}  // namespace graft::driver
