// The files that a verdict rests on. It holds only while each of them has the same digest.
#include <sys/stat.h>

#include <set>
#include <sstream>

#include "common/grader/grader.h"
#include "common/grader/process.h"
#include "common/support/text.h"

namespace warpwise {
namespace {

constexpr std::size_t kDigestLength = 64;

bool is_under(const Path& file, const Path& folder) {
  return file.string().rfind(folder.string() + "/", 0) == 0;
}

// A source, and the headers that it plainly includes, from its own folder or from the root.
void add_with_headers(const Path& file, const Path& root, std::set<Path>& files) {
  if (!is_regular_file(file) || !files.insert(file.lexically_normal()).second) return;
  const std::string opening = "#include \"";
  std::istringstream lines(read_file(file));
  for (std::string line; std::getline(lines, line);) {
    if (line.rfind(opening, 0) != 0) continue;
    const std::string name =
        line.substr(opening.size(), line.find('"', opening.size()) - opening.size());
    add_with_headers(file.parent_path() / name, root, files);
    add_with_headers(root / name, root, files);
  }
}

// Sources where there are few, so that an update shows before anything is built again.
std::set<Path> what_judges(const Step& step) {
  const Path& root = step.build.root;
  const Path topic = step.file.parent_path();
  std::set<Path> files = {topic / "CMakeLists.txt", step.build.toolchain.simulator};
  add_with_headers(topic / "grading/check.cpp", root, files);
  for (const char* folder : {"check", "compile", "grader", "support"}) {
    for (const auto& entry : std::filesystem::directory_iterator(root / "common" / folder)) {
      const Path ending = entry.path().extension();
      if (ending == ".cpp" || ending == ".h") files.insert(entry.path());
    }
  }
  return files;
}

// By the time of its last change of any kind, which no archive or editor can set.
bool changed_since(const Path& file, std::chrono::system_clock::time_point started) {
  struct stat status = {};
  if (stat(file.c_str(), &status) != 0) return true;
  const auto changed = std::chrono::system_clock::from_time_t(status.st_ctim.tv_sec) +
                       std::chrono::nanoseconds(status.st_ctim.tv_nsec);
  return changed > started && changed < std::chrono::system_clock::now();
}

Digests sha256_of(const std::set<Path>& files, const Path& scratch) {
  const Path sums = scratch / "sums";
  remove(sums);
  Strings command = {"sha256sum", "--zero", "--"};
  command.insert(command.end(), files.begin(), files.end());
  run_process({command, scratch, sums, "/dev/null"});  // it leaves out a file that it cannot read
  Digests digests;
  std::istringstream lines(read_file(sums));
  for (std::string line; std::getline(lines, line, '\0') && line.size() > kDigestLength;) {
    digests[line.substr(kDigestLength + 2)] = line.substr(0, kDigestLength);
  }
  if (digests.empty()) throw SetupError("sha256sum does not work in " + scratch.string());
  return digests;
}

}  // namespace

// The compiler writes a rule for Make: the object and the source, then a header on each line.
std::vector<Path> read_included(const Path& list, const Path& directory) {
  std::vector<Path> included;
  std::istringstream lines(read_file(list));
  std::string line;
  std::getline(lines, line);
  while (std::getline(lines, line)) {
    line.erase(line.find_last_not_of(" \\") + 1).erase(0, line.find_first_not_of(' '));
    for (std::size_t at = 0; (at = line.find("\\ ", at)) != std::string::npos;) line.erase(at, 1);
    if (!line.empty()) included.push_back(directory / line);
  }
  return included;
}

std::string digest(const std::string& source, const Path& scratch) {
  write_file(scratch / "source", source);
  return sha256_of({"source"}, scratch).at("source");
}

Digests digest_inputs(const Step& step, const Path& answer, const std::vector<Path>& included,
                      const Path& scratch, std::chrono::system_clock::time_point started) {
  const Path toolkit = weakly_canonical(step.build.toolchain.nvcc).parent_path().parent_path();
  // A compiler that stops at an #error or a missing file has listed nothing.
  std::set<Path> headers;
  add_with_headers(answer, step.build.root, headers);
  headers.erase(answer);
  for (const Path& file : included) {
    const bool is_nvidias =
        is_under(file, toolkit) && file.string().find("/include/") != std::string::npos;
    if (!is_nvidias && !is_under(file, scratch)) headers.insert(file.lexically_normal());
  }
  std::set<Path> files = what_judges(step);
  files.insert(headers.begin(), headers.end());
  Digests inputs;
  for (const auto& [name, sum] : sha256_of(files, scratch)) {
    const Path file = name;
    const bool outdated = headers.count(file) > 0 && changed_since(file, started);
    const Path& root = step.build.root;
    inputs[is_under(file, root) ? file.lexically_relative(root) : file] = outdated ? "" : sum;
  }
  return inputs;
}

}  // namespace warpwise
