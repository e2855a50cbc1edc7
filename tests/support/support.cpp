#include "support/support.h"

#include <QProcess>

#include "base/output_file.h"
#include "base/system.h"

namespace qs::test {

std::filesystem::path Scratch::write(const std::string& name, std::string_view bytes) const {
    auto file = *this / name;
    std::filesystem::create_directories(file.parent_path());
    writeFile(file, bytes);
    return file;
}

std::filesystem::path conformanceFolder() {
    return environment("QUANTSCOPE_CONFORMANCE").value_or("");
}

std::filesystem::path testFile(const std::string& relative) {
    return std::filesystem::path(QUANTSCOPE_TESTS_DIR) / relative;
}

std::string cliProgram() {
    return QUANTSCOPE_BIN_DIR "/quantscope-cli";
}

CliResult runCli(const std::vector<std::string>& arguments, std::string_view input) {
    return runProgram(cliProgram(), arguments, input);
}

CliResult runProgram(const std::string& program, const std::vector<std::string>& arguments,
                     std::string_view input) {
    QStringList list;
    for (const auto& argument : arguments) list << QString::fromStdString(argument);
    QProcess process;
    process.start(QString::fromStdString(program), list);
    process.write(input.data(), static_cast<qint64>(input.size()));
    process.closeWriteChannel();
    const bool exited = process.waitForFinished(120'000) && process.exitStatus() == QProcess::NormalExit;
    return {exited ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

}  // namespace qs::test
