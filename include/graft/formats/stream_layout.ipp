#pragma once

#include <graft/formats/stream_layout.hpp>
#include <graft/serial/json.hpp>

namespace graft {

GRAFT_INLINE std::string to_json(const stream_layout& layout) {
  json inputs = json::object(), outputs = json::object(), states = json::array();
  for (const stream_layout::port& port : layout.inputs)
    inputs[port.name] = {{"axis", port.axis}, {"chunk", port.chunk}, {"length", port.length}};
  for (const stream_layout::port& port : layout.outputs)
    outputs[port.name] = {{"axis", port.axis}, {"chunk", port.chunk}, {"delay", port.delay}, {"length", port.length}};
  for (const stream_layout::state& state : layout.states)
    states.push_back({{"input", state.input}, {"output", state.output}});
  const json all{{"along", layout.along},
                 {"inputs", inputs},
                 {"outputs", outputs},
                 {"states", states},
                 {"length", layout.length ? json(*layout.length) : json()}};
  return all.dump(-1, ' ', true, json::error_handler_t::replace);
}

}  // namespace graft
