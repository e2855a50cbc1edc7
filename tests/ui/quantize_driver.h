#pragma once

#include <QDirIterator>
#include <QMimeData>

#include "base/mapped_file.h"
#include "common/notice.h"
#include "quantize/quantize_page.h"
#include "support/variants.h"
#include "ui/compare_driver.h"

namespace qs::test {

/// The window on its Quantize page, and what a user does there. Models and outputs are in one folder.
struct QuantizeDriver : CompareDriver {
    QuantizeDriver() {
        QLocale::setDefault(QLocale(QLocale::English, QLocale::UnitedStates));
        std::filesystem::create_directory(folder);
        click("Quantize");
    }

    ui::QuantizePage& quantizePage() const { return *window->findChild<ui::QuantizePage*>(); }

    void rest() const {
        QTRY_VERIFY_WITH_TIMEOUT(!quantizePage().isPlanning() && !services->jobs.status(), runPatience);
    }

    void drop(const std::filesystem::path& path) const {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(ui::fromPath(path))});
        QDragEnterEvent enter({400, 400}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent drop({400, 400}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(window.get(), &enter);
        QApplication::sendEvent(window.get(), &drop);
        rest();
    }

    /// Writes a tiny model, and makes it the source.
    std::filesystem::path useModel(const std::string& name = "tiny-F16.gguf",
                                   const TinyShape& shape = {.type = quant::Type::F16}) const {
        std::filesystem::path path = TinyModel(shape).write(folder / name);
        drop(path);
        return path;
    }

    void useTool(const QString& caption) const {
        openTab(caption, "Tools");
        rest();
    }

    /// Of several with that accessible name, the one on show.
    template <class Widget>
    Widget* control(const QString& name) const {
        for (Widget* widget : quantizePage().findChildren<Widget*>()) {
            if (widget->isVisible() && widget->accessibleName() == name) return widget;
        }
        throw std::logic_error("no control is called " + name.toStdString());
    }

    void press(const QString& caption) const {
        click(caption);
        rest();
    }

    void fill(const QString& name, const QString& text) const {
        auto* field = control<QWidget>(name);
        QTest::keyClick(field, Qt::Key_A, Qt::ControlModifier);
        QTest::keyClick(field, Qt::Key_Delete);
        QTest::keyClicks(field, text);
        rest();
    }

    void choose(const QString& name, const QString& entry) const {
        pick(control<QPushButton>(name)->menu(), {entry});
        rest();
    }

    void chooseFile(const QString& name, const QString& entry, const std::filesystem::path& path) const {
        choose(name, entry);
        giveFile(path);
        rest();
    }

    std::filesystem::path shortText() const { return scratch.write("short.txt", textOf(2500).content); }

    QTableWidgetItem* recipe(const QString& name, int which = 0) const {
        return control<QTableWidget>("Recipes")->item(static_cast<int>(column("Recipes", 0).indexOf(name)),
                                                      which);
    }

    void selectRecipe(const QString& name) const {
        auto* recipes = control<QTableWidget>("Recipes");
        recipes->scrollToItem(recipe(name));
        QTest::mouseClick(recipes->viewport(), Qt::LeftButton, {},
                          recipes->visualItemRect(recipe(name, 1)).center());
    }

    /// Ticks or unticks them.
    void toggle(const QStringList& names) const {
        for (const QString& name : names) {
            selectRecipe(name);
            QTest::keyClick(control<QTableWidget>("Recipes"), Qt::Key_Space);
        }
        rest();
    }

    QPushButton* startButton() const { return find<QPushButton>("startTask"); }

    void begin() const {
        QVERIFY2(startButton()->isEnabled(), qPrintable(label("taskMessage")));
        QTest::mouseClick(startButton(), Qt::LeftButton);
    }

    void run() const {
        begin();
        rest();
        QCOMPARE(said(), "");
    }

    QString label(const QString& name) const { return find<QLabel>(name)->text(); }

    QString said(const QString& name = "quantizeNotice") const {
        const auto* shown = find<ui::Notice>(name);
        return shown->isVisible() ? shown->text() : QString();
    }

    bool refuses(const QString& reason) const {
        if (!startButton()->isEnabled() && label("taskMessage").contains(reason)) return true;
        qWarning() << "the page says" << label("taskMessage");
        return false;
    }

    void openResult(const QString& view, const QString& name) const {
        QTest::mouseClick(control<QPushButton>(view + ": " + name), Qt::LeftButton);
        rest();
    }

    /// All that is in the folder, hidden or not.
    QStringList files() const {
        const QDir top(ui::fromPath(folder));
        QStringList names;
        for (QDirIterator entry(top.path(), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
             entry.hasNext();)
            names << top.relativeFilePath(entry.next());
        names.sort();
        return names;
    }

    std::shared_ptr<const gguf::File> written(const std::string& name) const {
        return gguf::File::open(folder / name);
    }

    QString typeIn(const std::string& name, const std::string& tensor) const {
        return ui::fromUtf8(written(name)->find(tensor)->typeName);
    }

    std::filesystem::path folder = scratch / "models";
};

}  // namespace qs::test
