// Text, errors and interrupts, on their way between graft and the interpreter.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <chrono>
#include <exception>
#include <graft/support/progress.hpp>
#include <thread>

namespace graft::python {

namespace nb = nanobind;

/// Names in a model need not be UTF-8. These two carry any bytes there and back, as Python does with file names.
[[nodiscard]] inline nb::object to_str(std::string_view text) {
  PyObject* made = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape");
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

[[nodiscard]] inline std::string from_str(nb::handle text) {
  if (!nb::isinstance<nb::str>(text))
    throw nb::type_error(("expected a str, found " + nb::cast<std::string>(nb::repr(text))).c_str());
  const nb::object bytes = nb::steal(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  if (!bytes.is_valid()) throw nb::python_error();
  return {PyBytes_AsString(bytes.ptr()), static_cast<std::size_t>(PyBytes_Size(bytes.ptr()))};
}

template <class Range, class Convert> [[nodiscard]] nb::tuple to_tuple(const Range& items, Convert convert) {
  nb::list out;
  for (const auto& item : items) out.append(convert(item));
  return nb::tuple(out);
}

/// Raises the exception of the error's kind.
[[noreturn]] inline void raise(const error& fault) {
  constexpr std::array classes{"FileError", "ModelError", "RequestError", "Error"};
  const nb::object kind = nb::module_::import_("graft._errors").attr(classes.at(static_cast<std::size_t>(fault.kind)));
  PyErr_SetObject(kind.ptr(), kind(to_str(fault.message), fault.node.empty() ? nb::none() : to_str(fault.node)).ptr());
  throw nb::python_error();
}

template <class T> T or_raise(result<T> outcome) {
  if (!outcome) raise(outcome.error());
  if constexpr (!std::is_void_v<T>) return *std::move(outcome);
}

/// An interpreter that is shutting down ends a daemon thread by unwinding its stack, which would abort in here.
[[noreturn]] inline void wait_for_exit() {
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

inline void take_gil(PyThreadState* thread) {
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {
    wait_for_exit();
  }
}

class without_gil {
 public:
  explicit without_gil(PyThreadState*& thread) : thread_(thread) { thread = PyEval_SaveThread(); }
  without_gil(const without_gil&) = delete;
  without_gil& operator=(const without_gil&) = delete;
  ~without_gil() { take_gil(thread_); }

 private:
  PyThreadState*& thread_;
};

/// One call into graft, which runs without the GIL. No exception may pass through the library, so one that Python
/// raises meanwhile, in a signal handler or in a user's function, stops the work and is raised again at its end.
class native_call final : public progress_monitor {
 public:
  template <std::invocable Work> auto run(Work work) {
    auto outcome = [&] {
      const without_gil others_may_run(thread_);
      return work();
    }();
    if (raised_) std::rethrow_exception(std::exchange(raised_, nullptr));
    return or_raise(std::move(outcome));
  }

  /// From inside `run`. False if this or an earlier step raised.
  template <std::invocable Step> bool in_python(Step step) {
    if (raised_) return false;
    take_gil(thread_);
    try {
      step();
    } catch (const std::exception&) {
      raised_ = std::current_exception();
    } catch (...) {
      wait_for_exit();
    }
    thread_ = PyEval_SaveThread();
    return !raised_;
  }

  bool goes_on(std::string_view /*stage*/, std::size_t /*done*/, std::size_t /*total*/) override {
    if (clock::now() < next_look_) return !raised_;
    const bool quiet = in_python([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
    next_look_ = clock::now() + between_looks;
    return quiet;
  }

 private:
  using clock = std::chrono::steady_clock;
  /// Taking the GIL can mean a wait of 5 ms for a busy thread.
  static constexpr std::chrono::milliseconds between_looks{50};

  PyThreadState* thread_ = nullptr;
  std::exception_ptr raised_;
  clock::time_point next_look_ = clock::now() + between_looks;
};

}  // namespace graft::python
