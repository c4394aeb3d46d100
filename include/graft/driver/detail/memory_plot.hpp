// A picture of the memory that is alive along a graph.
#pragma once

#include <graft/cost/estimate.hpp>
#include <graft/driver/units.hpp>

namespace graft::driver::detail {

/// Text for an XML element. Anything but printable ASCII becomes `?`, so that the file is valid whatever a name holds.
[[nodiscard]] inline std::string xml_text(std::string_view text) {
  std::string out;
  for (const char letter : text) {
    const bool is_markup = letter == '<' || letter == '>' || letter == '&';
    out += is_markup ? concat({"&#", int{letter}, ";"}) : std::string(1, letter >= ' ' && letter <= '~' ? letter : '?');
  }
  return out;
}

/// One bar for each node, or for each few neighbours, of which the highest counts. A bar's tooltip names its node.
[[nodiscard]] inline std::string memory_plot(const graph& source, std::span<const node_cost> nodes,
                                             std::span<const std::int64_t> bytes) {
  constexpr std::size_t width = 800, height = 300, left = 90, top = 30, bottom = 30;
  const std::int64_t highest = bytes.empty() ? 0 : *std::ranges::max_element(bytes);
  const auto label = [](std::size_t x, std::size_t y, const char* anchor, const std::string& text) {
    return concat({"<text x='", x, "' y='", y, "' text-anchor='", anchor, "'>", xml_text(text), "</text>\n"});
  };
  std::string out =
      concat({"<svg xmlns='http://www.w3.org/2000/svg' width='", left + width + 10, "' height='", top + height + bottom,
              "' font-family='sans-serif' font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n"});
  const std::size_t bars = std::min(bytes.size(), width);
  bool has_peak = false;
  for (std::size_t k = 0; k < bars; ++k) {
    const std::int64_t* most =
        std::max_element(&bytes[k * bytes.size() / bars], bytes.data() + (k + 1) * bytes.size() / bars);
    const std::string name = describe(source, source.nodes[to_index(nodes[to_index(most - bytes.data())].id)]);
    const auto tall = static_cast<std::size_t>(static_cast<double>(*most) /
                                               static_cast<double>(std::max<std::int64_t>(highest, 1)) * height);
    out += concat({"<rect x='", left + k * width / bars, "' y='", top + height - tall, "' width='",
                   (k + 1) * width / bars - k * width / bars, "' height='", tall, "' fill='",
                   *most == highest ? "firebrick" : "steelblue", "'><title>", xml_text(name), ": ", human_bytes(*most),
                   "</title></rect>\n"});
    if (*most == highest && !std::exchange(has_peak, true))
      out += label(left, top - 12, "start", "The peak is at " + name);
  }
  out += label(left - 8, top + 5, "end", human_bytes(highest)) +
         label(left - 8, top + height / 2 + 5, "end", human_bytes(highest / 2));
  out += label(left - 8, top + height, "end", "0");
  return out +
         label(left + width / 2, top + height + 20, "middle",
               concat({bytes.size(), " nodes, in the order in which they run"})) +
         "</svg>\n";
}

}  // namespace graft::driver::detail
