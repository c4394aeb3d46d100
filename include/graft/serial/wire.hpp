// The protobuf wire format, on protozero. Faults are thrown, and turned into values by `catch_faults` at each entry
// point.
#pragma once

#include <graft/ir/tensor.hpp>
#include <graft/support/limits.hpp>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

namespace graft {

/// Runs `work`, which returns a `T` or throws an `error`.
template <class T, std::invocable Work> result<T> catch_faults(Work work) {
  try {
    if constexpr (std::is_void_v<T>)
      return work(), result<>();
    else
      return work();
  } catch (const error& fault) {
    return fault;
  } catch (const std::bad_alloc&) {
    return failure(error_kind::file, {"out of memory"});
  }
}

/// The value of `outcome`, or its error thrown.
template <class T> T or_throw(result<T> outcome) {
  if (!outcome) throw error(outcome.error());
  if constexpr (!std::is_void_v<T>) return *std::move(outcome);
}

/// Reads the fields of one message, borrowing from the file.
class wire_reader {
 public:
  using type = protozero::pbf_wire_type;

  /// `file` must outlive the reader. `message` lies inside it.
  wire_reader(const blob& file, std::string_view message, std::size_t depth = 0)
      : file_(&file), fields_(message.data(), message.size()), start_(message.data()), depth_(depth) {}
  explicit wire_reader(const blob& file) : wire_reader(file, file.view()) {}

  [[nodiscard]] bool next() {
    start_ = fields_.data().data();
    if (!guarded([&] { return fields_.next(); })) return false;
    field_ = fields_.tag();
    return true;
  }
  /// Also after the field has been read, when protozero no longer says.
  [[nodiscard]] std::uint32_t field() const { return field_; }
  [[nodiscard]] bool is(type wanted) const { return fields_.wire_type() == wanted; }

  std::int64_t integer() {
    return expect(type::varint), guarded([&] { return fields_.get_int64(); });
  }
  float real() {
    return expect(type::fixed32), guarded([&] { return fields_.get_float(); });
  }
  std::string_view text() {
    expect(type::length_delimited);
    const protozero::data_view view = guarded([&] { return fields_.get_view(); });
    return {view.data(), view.size()};
  }
  blob bytes() { return file_->share(text()); }
  wire_reader message() { return {*file_, text(), depth_}; }
  /// A message of a kind that may contain itself.
  wire_reader nested() {
    if (depth_ >= limits::nesting) fail({"nested more than ", limits::nesting, " deep"});
    return {*file_, text(), depth_ + 1};
  }

  /// Appends a repeated number, whether or not it is packed.
  void integers(std::vector<std::int64_t>& out) {
    if (!is(type::length_delimited)) return out.push_back(integer());
    guarded([&] {
      for (const std::int64_t item : fields_.get_packed_int64()) out.push_back(item);
    });
  }
  void reals(std::vector<float>& out) {
    if (!is(type::length_delimited)) return out.push_back(real());
    guarded([&] {
      for (const float item : fields_.get_packed_float()) out.push_back(item);
    });
  }

  /// Passes over the field, and returns it whole.
  std::string_view skip() {
    guarded([&] { fields_.skip(); });
    return consumed();
  }
  /// A hint for a reader that hops over short fields, where each length would otherwise be a wait for memory.
  [[gnu::always_inline]] void prefetch() const {
    constexpr std::size_t distance = 2048, line = 64, lines = 4;
    for (std::size_t k = 0; k < lines && fields_.length() > distance + lines * line; ++k)
      __builtin_prefetch(fields_.data().data() + distance + k * line);
  }
  /// The field that has just been read, with its tag.
  [[nodiscard]] std::string_view consumed() const { return {start_, fields_.data().data()}; }

  [[noreturn, gnu::cold, gnu::noinline]] void fail(text_parts what) const {
    throw failure(error_kind::file, {"at byte ", start_ - file_->view().data(), ": ", concat(what)});
  }

 private:
  void expect(type wanted) const {
    if (!is(wanted)) fail({"field ", field(), " has the wrong wire type"});
  }

  template <std::invocable Step> std::invoke_result_t<Step> guarded(Step step) {
    try {
      return step();
    } catch (const protozero::end_of_buffer_exception&) {
      fail({"a field runs past the end; the file is truncated or damaged"});
    } catch (const protozero::exception&) {
      fail({"not a protobuf field"});
    }
  }

  const blob* file_;
  protozero::pbf_reader fields_;
  const char* start_;
  std::size_t depth_;
  std::uint32_t field_ = 0;
};

/// The most that protobuf libraries read in one message.
inline constexpr std::size_t largest_message = 0x7fffffff;

/// Writes fields in the order of the calls. Unlike protozero's own submessages, an empty one is kept.
class wire_writer {
 public:
  void integer(std::uint32_t field, std::int64_t value) { protozero::pbf_writer(out_).add_int64(field, value); }
  void real(std::uint32_t field, float value) { protozero::pbf_writer(out_).add_float(field, value); }
  void text(std::uint32_t field, std::string_view value) {
    check_size(value.size());
    protozero::pbf_writer(out_).add_bytes(field, value.data(), value.size());
  }
  void text_if_any(std::uint32_t field, std::string_view value) {
    if (!value.empty()) text(field, value);
  }
  void packed(std::uint32_t field, std::span<const std::int64_t> values) {
    protozero::pbf_writer(out_).add_packed_int64(field, values.begin(), values.end());
  }
  void packed(std::uint32_t field, std::span<const float> values) {
    protozero::pbf_writer(out_).add_packed_float(field, values.begin(), values.end());
  }
  void raw(std::string_view fields) { out_ += fields; }

  template <std::invocable Body> void message(std::uint32_t field, Body body) {
    const std::size_t start = out_.size();
    body();
    check_size(0);
    std::string header;
    protozero::write_varint(std::back_inserter(header), (field << 3U) | 2U);
    protozero::write_varint(std::back_inserter(header), out_.size() - start);
    out_.insert(start, header);
  }

  [[nodiscard]] std::string finish() && { return std::move(out_); }

 private:
  void check_size(std::size_t more) const {
    if (out_.size() + more > largest_message)
      throw failure(error_kind::file, {"the model is larger than protobuf's limit of 2 GB"});
  }

  std::string out_;
};

}  // namespace graft
