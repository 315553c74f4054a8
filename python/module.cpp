// surfheat._core: the library's public interface, as the package's Python files need it.

#include <mutex>
#include <system_error>

#include "python/casters.hpp"

namespace surfheat::python {
namespace {

/// Keeps what a call has to tell until the thread that waits for it asks, so that no thread of the
/// library ever needs the interpreter.
class Mailbox final : public Context {
 public:
  void note(const std::string& message) override { post(false, message); }
  void say(const std::string& text) override { post(false, text); }
  void warn(const std::string& message) override { post(true, message); }

  void show(const Progress& progress) override {
    const std::scoped_lock lock(mutex_);
    progress_ = progress;
  }

  /// Each is whether it is a warning, and its text.
  nb::list take_messages() {
    std::unique_lock lock(mutex_);
    const auto messages = std::exchange(messages_, {});
    lock.unlock();
    nb::list list;
    for (const auto& [is_warning, message] : messages) {
      list.append(nb::make_tuple(is_warning, text_of(message)));
    }
    return list;
  }

  /// None unless it has changed.
  nb::object take_progress() {
    std::unique_lock lock(mutex_);
    const std::optional<Progress> progress = std::exchange(progress_, std::nullopt);
    lock.unlock();
    if (!progress) {
      return nb::none();
    }
    constexpr std::array units{"s", "columns", "cases"};
    return nb::make_tuple(progress->done, progress->total,
                          units.at(static_cast<std::size_t>(progress->unit)));
  }

 private:
  void post(bool is_warning, const std::string& message) {
    const std::scoped_lock lock(mutex_);
    messages_.emplace_back(is_warning, message);
  }

  std::mutex mutex_;
  std::vector<std::pair<bool, std::string>> messages_;
  std::optional<Progress> progress_;
};

void translate(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const BadInput& error) {
    const nb::object raised =
        nb::module_::import_("surfheat._errors").attr("bad_input")(text_of(error.what()));
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  } catch (const Interrupted&) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError,
                    nb::make_tuple(error.code().value(), text_of(error.what())).ptr());
  } catch (const std::runtime_error& error) {
    if (dynamic_cast<const nb::builtin_exception*>(&error) != nullptr) {
      throw;
    }
    PyErr_SetObject(PyExc_RuntimeError, text_of(error.what()).ptr());
  }
}

void bind_context(nb::module_& core) {
  nb::class_<Context>(core, "Context")
      .def("request_stop", &Context::request_stop)
      .def_rw("backend", &Context::backend)
      .def_rw("threads", &Context::threads);
  nb::class_<Mailbox, Context>(core, "Mailbox")
      .def(nb::init<>())
      .def("take_messages", &Mailbox::take_messages)
      .def("take_progress", &Mailbox::take_progress);
}

}  // namespace
}  // namespace surfheat::python

NB_MODULE(_core, core) {
  namespace binding = surfheat::python;
  // Objects that a notebook or a traceback holds to the end are no leaks.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(binding::translate);
  core.attr("version") = binding::text_of(surfheat::version());
  core.attr("has_cuda") = surfheat::has_cuda();
  binding::bind_context(core);
  binding::bind_data(core);
  binding::bind_commands(core);
}
