#pragma once

#include <graft/formats/json.hpp>
#include <graft/serial/attributes.hpp>

namespace graft {

namespace detail {

/// Refuses, before a document is built, what would be ambiguous or would take too long to build.
class json_screen : public nlohmann::json_sax<json> {
 public:
  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const std::string&) override { return true; }
  bool string(std::string&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool start_object(std::size_t) override { return open(); }
  bool start_array(std::size_t) override { return open(); }
  bool end_object() override {
    levels_.pop_back();
    return true;
  }
  bool end_array() override { return end_object(); }

  bool key(std::string& name) override {
    constexpr std::size_t most_members = 64;
    std::vector<std::string>& keys = levels_.back();
    if (std::ranges::find(keys, name) != keys.end()) fail(concat({"the member ", quote(name), " is given twice"}));
    if (keys.size() == most_members) fail("an object has more members than any in a graft model");
    keys.push_back(name);
    return true;
  }

  bool parse_error(std::size_t position, const std::string&, const json::exception& fault) override {
    const std::string_view message = fault.what();
    if (position <= 2) throw failure(error_kind::file, {"at byte 0: expected a JSON object in UTF-8"});
    throw failure(error_kind::file, {printable(message.substr(message.find("] ") + 2, 200))});
  }

 private:
  bool open() {
    if (levels_.size() == limits::json_nesting) fail(concat({"nested more than ", limits::json_nesting, " deep"}));
    levels_.emplace_back();
    return true;
  }

  [[noreturn]] void fail(const std::string& what) const {
    std::string path;
    for (std::size_t k = 0; k + 1 < levels_.size() && path.size() < 100; ++k)
      if (!levels_[k].empty()) path += "/" + levels_[k].back();
    throw failure(error_kind::file, {"under ", path.empty() ? "the top" : printable(path), ": ", what});
  }

  std::vector<std::vector<std::string>> levels_;
};

/// Takes the rough width of `value` off `room`; false as soon as that runs out.
[[nodiscard]] inline bool fits_on_line(const json& value, std::int64_t& room) {
  room -= value.is_string() ? std::ssize(value.get_ref<const std::string&>()) + 4 : 4;
  for (auto item = value.begin(); value.is_structured() && item != value.end() && room >= 0; ++item) {
    if (value.is_object()) room -= std::ssize(item.key()) + 4;
    if (!fits_on_line(*item, room)) break;
  }
  return room >= 0;
}

/// What is short stands on one line, so that a diff shows one changed node as one changed line.
inline void print_json(std::string& out, const json& value, std::size_t indent) {
  if (!value.is_structured() || value.empty()) {
    out += value.dump(-1, ' ', false, json::error_handler_t::replace);
    return;
  }
  std::int64_t room = 140;
  const bool flat =
      fits_on_line(value, room) || std::ranges::all_of(value, [](const json& item) { return item.is_number(); });
  out += value.is_object() ? '{' : '[';
  for (auto item = value.begin(); item != value.end(); ++item) {
    if (item != value.begin()) out += flat ? ", " : ",";
    if (!flat) out.append("\n").append(indent + 2, ' ');
    if (value.is_object())
      out.append(json(item.key()).dump(-1, ' ', false, json::error_handler_t::replace)).append(": ");
    print_json(out, *item, indent + 2);
  }
  if (!flat) out.append("\n").append(indent, ' ');
  out += value.is_object() ? '}' : ']';
}

}  // namespace detail

GRAFT_INLINE result<model> read_json(std::string_view text, const std::shared_ptr<const tensor_source>& source) {
  return detail::catch_faults<model>([&] {
    detail::json_screen screen;
    json::sax_parse(text, &screen);
    const json document = json::parse(text);
    auto out = detail::json_reader::of<model>(detail::json_cursor(document));
    edit_tensors(out, [&](tensor& data) {
      if (data.storage == tensor_storage::external) data.source = source;
    });
    return out;
  });
}

GRAFT_INLINE result<std::string> write_json(const model& source) {
  return detail::catch_faults<std::string>([&] {
    std::string out;
    detail::print_json(out, detail::json_writer::of(source), 0);
    return out + "\n";
  });
}

}  // namespace graft
