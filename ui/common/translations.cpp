#include "common/translations.h"

#include <QCoreApplication>
#include <QLibraryInfo>
#include <QLocale>
#include <QTranslator>

#include "base/error.h"

namespace qs::ui {

void installTranslations(QCoreApplication& application) {
    const auto install = [&](const QString& catalogue, const QString& folder) {
        auto* translator = new QTranslator(&application);
        if (translator->load(QLocale(), catalogue, u"_"_qs, folder)) {
            QCoreApplication::installTranslator(translator);
        }
    };
    install(u"qtbase"_qs, QLibraryInfo::path(QLibraryInfo::TranslationsPath));
    install(u"quantscope"_qs,
            QCoreApplication::applicationDirPath() + u"/../share/quantscope/translations"_qs);
    setTranslator(
        [](const char* pattern) { return QCoreApplication::translate("engine", pattern).toStdString(); });
}

}  // namespace qs::ui
