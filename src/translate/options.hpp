#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "search/config.hpp"
#include "text/languages.hpp"
#include "translate/memory.hpp"
#include "translate/translation.hpp"

// These are what a TextTranslator takes and gives.
namespace heed {

enum class Sentences {
  /// A line is split unless the model has learnt from lines of as many sentences.
  as_learnt,
  split,
  whole
};

struct DecodeOptions {
  SearchConfig search;
  /// A line gets up to this many different translations, at most the beam; or this many samples.
  int n_best = 1;
  Sentences sentences = Sentences::as_learnt;
  bool token_scores = false;
  bool alignments = false;
  /// Near matches are looked up in the memory, and not only exact ones.
  bool near_matches = false;
  /// Without this, there are no warnings about the quality of the output, as suits a model that has just begun to
  /// learn.
  bool checks_output = true;
  /// A thread's batch has this many sentences. With 0, the size is fitted to the beam.
  int batch_size = 0;
};

struct SourceLine {
  std::string text;
  /// The translation must begin with this.
  std::string prefix;
  /// This keys the random draws of sampling.
  int64_t number = 0;
  /// An empty language stands for that of the config.
  Languages languages;
  /// The line is from a document, and has its markup as codes. It never goes to the model verbatim.
  bool has_codes = false;
};

struct TranslatedLine {
  /// The best comes first, and there is always one: a blank line has one empty translation.
  std::vector<Alternative> alternatives;
  /// These say why the line needs a look.
  std::vector<std::string> warnings;
  /// These are for the line or its sentences. The exact ones are in the translation.
  std::vector<MemoryMatch> matches;

  /// Joins the warnings, and is empty if there are none.
  std::string warning() const {
    std::string all;
    for (const std::string& one : warnings) all += (all.empty() ? "" : "; ") + one;
    return all;
  }
};

}  // namespace heed
