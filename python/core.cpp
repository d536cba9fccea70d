// This module mirrors include/heed/heed.hpp, name for name. The package around it checks the arguments.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <string_view>
#include <system_error>
#include <thread>

#include "heed/heed.hpp"

namespace heed {
namespace {

namespace nb = nanobind;

/// Lets other Python threads run while it lives.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    try {
      PyEval_RestoreThread(thread_);
    } catch (...) {
      // At its exit, Python before 3.14 unwinds a daemon thread from here, which would abort the process.
      for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  }

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

using Released = nb::call_guard<WithoutGil>;

/// A message may quote a file's name, whose bytes need not be UTF-8.
nb::object message_text(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

void raise_in_python(const std::exception_ptr& failure, void* input_error) {
  try {
    std::rethrow_exception(failure);
  } catch (const InputError& error) {
    PyErr_SetObject(static_cast<PyObject*>(input_error), message_text(error.what()).ptr());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), message_text(error.what())).ptr());
  } catch (const std::runtime_error& error) {
    PyErr_SetObject(PyExc_RuntimeError, message_text(error.what()).ptr());
  }
}

void log_in_python(LogLevel level, const std::string& message) {
  const nb::gil_scoped_acquire gil;
  try {
    const char* method = level == LogLevel::info ? "info" : level == LogLevel::warning ? "warning" : "error";
    nb::module_::import_("logging").attr("getLogger")("heed").attr(method)(message_text(message));
  } catch (nb::python_error& error) {
    // Work cannot stop at a message, so Ctrl-C is kept for the next place where it can.
    if (error.matches(PyExc_KeyboardInterrupt)) return PyErr_SetInterrupt();
    error.discard_as_unraisable("heed's logging");
  }
}

/// An exception in the callback, Ctrl-C's among them, first pauses the run, so that it is saved.
TrainResult train_and_save(const std::filesystem::path& config, TrainOptions options) {
  std::exception_ptr failure;
  options.on_progress = [&failure, callback = std::move(options.on_progress)](const Progress& now) {
    try {
      return !callback || callback(now);
    } catch (...) {
      failure = std::current_exception();
      return false;
    }
  };
  TrainResult result = train(config, options);
  if (failure) std::rethrow_exception(failure);
  return result;
}

nb::bytes bytes_of(const std::vector<float>& values) { return nb::bytes(values.data(), values.size() * sizeof(float)); }

std::vector<float> floats_of(const nb::ndarray<const float, nb::c_contig, nb::device::cpu>& array) {
  return {array.data(), array.data() + array.size()};
}

// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): only a macro can spell a member's name.
#define FIELD(name) def_rw(#name, &Bound::name)

template <typename Bound>
nb::class_<Bound> record(nb::module_& module, const char* name) {
  return nb::class_<Bound>(module, name).def(nb::init<>());
}

void bind_options(nb::module_& module) {
  {
    using Bound = LoadOptions;
    record<Bound>(module, "LoadOptions")
        .FIELD(threads)
        .FIELD(settings)
        .FIELD(verbatim)
        .FIELD(protect)
        .FIELD(glossary)
        .FIELD(memory)
        .FIELD(device)
        .FIELD(precision);
  }
  {
    using Bound = TranslateOptions;
    record<Bound>(module, "TranslateOptions")
        .FIELD(beam)
        .FIELD(length_penalty)
        .FIELD(n_best)
        .FIELD(split_sentences)
        .FIELD(on_progress);
  }
  {
    using Bound = DocumentSettings;
    record<Bound>(module, "DocumentSettings").FIELD(format).FIELD(encoding).FIELD(decoding).FIELD(on_progress);
  }
  {
    using Bound = ScoringOptions;
    record<Bound>(module, "ScoringOptions").FIELD(tokenize).FIELD(lowercase);
  }
  {
    using Bound = AttentionView;
    record<Bound>(module, "AttentionView").FIELD(kind).FIELD(layer).FIELD(head).FIELD(mean_of_heads);
  }
  {
    using Bound = TrainOptions;
    nb::enum_<Bound::Existing>(module, "Existing")
        .value("refuse", Bound::Existing::refuse)
        .value("resume", Bound::Existing::resume)
        .value("overwrite", Bound::Existing::overwrite);
    record<Bound>(module, "TrainOptions")
        .FIELD(existing)
        .FIELD(threads)
        .FIELD(settings)
        .FIELD(on_progress)
        .FIELD(device)
        .FIELD(config_json);
  }
  {
    using Bound = CompareRequest;
    record<Bound>(module, "CompareRequest")
        .FIELD(out)
        .FIELD(config)
        .FIELD(config_json)
        .FIELD(vary)
        .FIELD(tune)
        .FIELD(seeds)
        .FIELD(equal)
        .FIELD(models)
        .FIELD(systems)
        .FIELD(scores)
        .FIELD(lower_is_better)
        .FIELD(metric)
        .FIELD(source)
        .FIELD(references)
        .FIELD(tokenize)
        .FIELD(encoding)
        .FIELD(settings)
        .FIELD(threads)
        .FIELD(device)
        .FIELD(on_progress);
  }
}

void bind_results(nb::module_& module) {
  {
    using Bound = Hypothesis;
    record<Bound>(module, "Hypothesis").FIELD(text).FIELD(score);
  }
  {
    using Bound = Translation;
    record<Bound>(module, "Translation").FIELD(hypotheses).FIELD(warning).FIELD(from_memory).def("text", &Bound::text);
  }
  {
    using Bound = DocumentWarning;
    record<Bound>(module, "DocumentWarning").FIELD(line).FIELD(message);
  }
  {
    using Bound = TranslatedDocument;
    record<Bound>(module, "TranslatedDocument").FIELD(warnings).def_prop_ro("content", [](const Bound& document) {
      return nb::bytes(document.content.data(), document.content.size());
    });
  }
  {
    using Bound = LayerAttention;
    record<Bound>(module, "LayerAttention")
        .FIELD(kind)
        .FIELD(layer)
        .FIELD(heads)
        .FIELD(queries)
        .FIELD(keys)
        .def("weights", [](const Bound& map) { return bytes_of(map.weights); })
        .def("mixture", [](const Bound& map) { return bytes_of(map.mixture); })
        .def("fill", [](Bound& map, const nb::ndarray<const float, nb::c_contig, nb::device::cpu>& weights,
                        const nb::ndarray<const float, nb::c_contig, nb::device::cpu>& mixture) {
          map.weights = floats_of(weights);
          map.mixture = floats_of(mixture);
        });
  }
  {
    using Bound = SentenceAttention;
    record<Bound>(module, "SentenceAttention")
        .FIELD(source)
        .FIELD(target)
        .FIELD(source_pieces)
        .FIELD(target_pieces)
        .FIELD(maps)
        .FIELD(shortened);
  }
  {
    using Bound = Scores;
    record<Bound>(module, "Scores").FIELD(bleu).FIELD(chrf).FIELD(ter).FIELD(bleu_signature);
  }
  {
    using Bound = Progress;
    record<Bound>(module, "Progress")
        .FIELD(step)
        .FIELD(share_done)
        .FIELD(seconds_left)
        .FIELD(loss)
        .FIELD(tokens_a_second);
  }
  {
    using Bound = TrainResult;
    record<Bound>(module, "TrainResult").FIELD(model).FIELD(finished).FIELD(steps).FIELD(bleu).FIELD(chrf);
  }
}

void bind_work(nb::module_& module) {
  using nb::arg;
  nb::class_<Translator>(module, "Translator")
      .def(nb::init<const std::filesystem::path&, const LoadOptions&>(), Released())
      .def("for_languages", &Translator::for_languages, Released())
      .def("language_pairs", &Translator::language_pairs, Released())
      .def("translate_all", &Translator::translate_all, Released())
      .def("translate_file", &Translator::translate_file, Released())
      .def("translate_document",
           [](const Translator& translator, const nb::bytes& content, const std::string& name,
              const DocumentSettings& settings) {
             const std::string bytes(content.c_str(), content.size());
             const WithoutGil released;
             return translator.translate_document(bytes, name, settings);
           })
      .def("score", &Translator::score, Released())
      .def("attention", &Translator::attention, Released())
      .def("align", &Translator::align, arg("sources"), arg("targets"), arg("reverse").none(), arg("on_progress"),
           Released());
  module.def("version", &version)
      .def("attention_svg", &attention_svg, Released())
      .def("evaluate", &evaluate, Released())
      .def("train", &train_and_save, Released())
      .def("compare", &compare, Released())
      .def("log_in_python", [](bool wanted) { set_log_handler(wanted ? log_in_python : nullptr); });
}

}  // namespace
}  // namespace heed

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares the parameter.
NB_MODULE(_core, module) {
  nanobind::set_leak_warnings(false);
  PyObject* input_error = PyErr_NewExceptionWithDoc(
      "heed.InputError", "A fault in an argument, a config or a file. Its message names the cause and the cure.",
      PyExc_ValueError, nullptr);
  module.attr("InputError") = nanobind::handle(input_error);
  nanobind::register_exception_translator(heed::raise_in_python, input_error);
  heed::bind_results(module);
  heed::bind_options(module);
  heed::bind_work(module);
}
