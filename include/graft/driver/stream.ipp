#pragma once

#include <graft/driver/detail/output.hpp>
#include <graft/driver/stream.hpp>

namespace graft::driver {

GRAFT_INLINE result<stream_report> stream(const toolchain& tools, const stream_request& asked) {
  result<model> source = asked.source.load();
  if (!source) return source.error();
  detail::destination output(tools, asked, *source);
  if (const result<> raised = detail::modernize(tools, *source, asked.opset, asked.sizes.monitor); !raised)
    return raised.error();
  result<streamed> out =
      graft::stream(*source, *tools.rules, *tools.inferers, *tools.streams, tools.rewrites,
                    {asked.sizes, asked.along, asked.chunk, asked.pack_state, asked.checks, asked.max_length});
  if (!out) return out.error();
  if (const result<> converted = detail::retarget(tools, out->model, asked.opset, asked.sizes.monitor, out->warnings);
      !converted)
    return converted.error();
  if (const result<> saved = output.save(out->model, out->warnings); !saved) return saved.error();
  return stream_report{std::move(*out), asked.output};
}

GRAFT_INLINE std::string to_text(const stream_report& report) {
  const stream_layout& layout = report.layout;
  const std::int64_t hop = report.hop;
  std::string out = concat({"in positions of ", layout.along, "\n",
                            detail::columns({{"history", report.history ? concat({*report.history}) : "without bound"},
                                             {"look-ahead", concat({report.look_ahead})},
                                             {"hop", concat({hop})},
                                             {"chunks", concat({hop, ", ", 2 * hop, ", ", 3 * hop, ", ..."})}})});
  if (report.output.empty()) return out;
  detail::text_rows rows{{"", "", "axis", "chunk", "delay"}};
  for (const stream_layout::port& port : layout.inputs)
    rows.push_back({"input", port.name, concat({port.axis}), concat({port.chunk})});
  for (const stream_layout::port& port : layout.outputs)
    rows.push_back({"output", port.name, concat({port.axis}), concat({port.chunk}), concat({port.delay})});
  out +=
      (layout.takes_multiples ? "each step, or any multiple of its chunks\n" : "each step\n") + detail::columns(rows);
  out += concat({"the state is ", report.state_bytes, " bytes in ", layout.states.size(),
                 layout.states.size() == 1 ? " tensor\n" : " tensors\n"});
  for (const stream_layout::final_output& one : layout.finals)
    out += concat({"the output ", quote(one.name), " is right from ",
                   one.steps == 0 ? "" : concat({one.steps, one.steps == 1 ? " step" : " steps", " after "}),
                   "the last chunk on\n"});
  if (layout.length)
    out += concat({"the input ", quote(*layout.length), " is -1 until the signal ends, and then its length\n"});
  return out + concat({detail::wrote(report.output), detail::where_it_holds(report.model, report.unchecked)});
}

GRAFT_INLINE std::string to_json(const stream_report& report) {
  json all = json::parse(to_json(report.layout));
  const json bytes = json::parse(report.state_bytes, nullptr, false);  // a number, unless it is a formula
  all.update({{"hop", report.hop},
              {"history", report.history ? json(*report.history) : json()},
              {"look_ahead", report.look_ahead},
              {"state_bytes", bytes.is_number() ? bytes : json(report.state_bytes)},
              {"output", report.output.string()},
              {"assumes", detail::assumes(report.model)},
              {"unchecked", report.unchecked}});
  return detail::one_line(all);
}

}  // namespace graft::driver
