#include <QApplication>
#include <QCommandLineParser>
#include <QIcon>
#include <QStandardPaths>

#include "common/services.h"
#include "common/system_theme.h"
#include "common/translations.h"
#include "shell/main_window.h"

int main(int argc, char** argv) {
    using namespace qs::ui;
    QApplication application(argc, argv);
    QApplication::setApplicationName("quantscope");
    QApplication::setApplicationDisplayName("Quantscope");
    QApplication::setApplicationVersion(QUANTSCOPE_VERSION);
    QApplication::setWindowIcon(QIcon(":/quantscope.svg"));
    installTranslations(application);

    QCommandLineParser parser;
    parser.setApplicationDescription(
        QApplication::translate("main", "Look inside GGUF models and run them."));
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument("files", QApplication::translate("main", "GGUF files to open."),
                                 "[files...]");
    parser.process(application);

    Services services(QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation) + "/settings.ini");
    const SystemTheme systemTheme(services.theme);
    MainWindow window(services);
    services.workspace.open(parser.positionalArguments());
    window.show();
    return QApplication::exec();
}
