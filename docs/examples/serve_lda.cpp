#include <iostream>
#include <sstream>

#include "fitted.hpp"

std::string answer(const Json& request) {
  if (!is_supported(request["options"])) return R"("skip": "its only option is priors")";
  Fitted fitted(request);
  std::ostringstream labels, rows;
  rows.precision(17);
  const char* comma = "";
  for (auto& query : request["queries"].matrix()) {
    Row row = fitted.model.probabilities(query);
    labels << comma << fitted.label(row);
    rows << comma << "[" << row[0];
    for (size_t k = 1; k < row.size(); k++) rows << ", " << row[k];
    rows << "]";
    comma = ", ";
  }
  return R"("labels": [)" + labels.str() + R"(], "probabilities": [)" + rows.str() + "]";
}

int main() {
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream text(line);
    Json request = Json::read(text);
    std::cout << R"({"id": )" << request["id"].text << R"(, "protocol": 3, )";
    try {
      std::cout << answer(request);
    } catch (const std::invalid_argument& error) {
      std::cout << R"("refuse": ")" << error.what() << '"';
    }
    std::cout << "}" << std::endl;  // endl flushes
  }
}
