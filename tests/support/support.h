#pragma once

#include <QTemporaryDir>
#include <QTest>
#include <filesystem>
#include <string>
#include <vector>

#include "base/error.h"

namespace qs::test {

/// A temporary folder, removed with its contents on destruction.
class Scratch {
public:
    std::filesystem::path path() const { return folder_.path().toStdString(); }
    std::filesystem::path operator/(const std::string& name) const { return path() / name; }
    /// Writes a file, with its parent folders, and returns its path.
    std::filesystem::path write(const std::string& name, std::string_view bytes) const;

private:
    QTemporaryDir folder_;
};

/// The folder of outside test data; empty when there is none.
std::filesystem::path conformanceFolder();
/// A file under tests/.
std::filesystem::path testFile(const std::string& relative);

struct CliResult {
    int status = 0;
    std::string out;
    std::string err;
};
std::string cliProgram();
CliResult runProgram(const std::string& program, const std::vector<std::string>& arguments,
                     std::string_view input = {});
CliResult runCli(const std::vector<std::string>& arguments, std::string_view input = {});

/// The message of the Error that `action` throws; empty if it throws none.
template <class Action>
QString errorOf(Action&& action) {
    try {
        action();
    } catch (const Error& error) {
        return QString::fromUtf8(error.what());
    }
    return {};
}

}  // namespace qs::test

#define QS_REQUIRE_CONFORMANCE() \
    if (qs::test::conformanceFolder().empty()) QSKIP("QUANTSCOPE_CONFORMANCE is not set")

#define QS_VERIFY_ERROR(statement, part)                                           \
    do {                                                                           \
        const QString said = qs::test::errorOf([&] { statement; });                \
        QVERIFY2(said.contains(part), qPrintable("the error was '" + said + "'")); \
    } while (false)
