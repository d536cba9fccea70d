#include <heed/heed.hpp>
#include <iostream>

// Usage: translate CONFIG SENTENCE. Trains the config's model unless that is done, and translates with it.
int main(int count, char** arguments) try {
  if (count != 3) throw heed::InputError("usage: translate CONFIG SENTENCE");
  heed::TrainOptions options;
  options.existing = heed::TrainOptions::Existing::resume;
  options.on_progress = [](const heed::Progress& now) {
    std::cerr << "step " << now.step << ", loss " << now.loss << '\r';
    return true;
  };
  const heed::Translator translator(heed::train(arguments[1], options).model);
  const std::string translation = translator.translate(arguments[2]);
  std::cout << translation << "\nlog-probability " << translator.score({arguments[2]}, {translation})[0] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
