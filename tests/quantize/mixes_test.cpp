#include <QCryptographicHash>
#include <map>

#include "base/arithmetic.h"
#include "base/mapped_file.h"
#include "gguf/tensor_names.h"
#include "quantize/plan.h"
#include "support/family_models.h"
#include "support/support.h"

using namespace qs;
using namespace qs::quantize;

namespace {

/// "FAMILY REPEATS ROW_MULTIPLE [KEY=VALUE...]", as tests/oracle/check_mixes.py writes it for llama-quantize.
Source sourceOfCase(const QStringList& words) {
    const Source family = sourceOf(*gguf::File::open(test::familyFile(words[0].toStdString())));
    const std::string own = family.metadata.label("general.architecture");
    const int layers = static_cast<int>(family.metadata.integer(own + ".block_count").value_or(0));
    const int repeats = words[1].toInt();
    std::map<std::string, QString> changes = {{"block_count", QString::number(layers * repeats)}};
    for (const QString& word : words.mid(3))
        changes[word.section('=', 0, 0).toStdString()] = word.section('=', 1);
    const std::string architecture =
        changes.contains("architecture") ? changes["architecture"].toStdString() : own;

    Source source;
    source.metadata.set("general.architecture", gguf::Value::scalar(architecture));
    for (const auto& [key, value] : family.metadata.entries()) {
        if (!key.starts_with(own + ".")) continue;
        const auto change = changes.find(key.substr(own.size() + 1));
        source.metadata.set(architecture + key.substr(own.size()),
                            change == changes.end() ? value : gguf::Value::scalar(change->second.toUInt()));
    }
    for (SourceTensor tensor : family.tensors) {
        tensor.shape[0] = roundUp(tensor.shape[0], words[2].toInt());
        const auto split = gguf::splitAtLayer(tensor.name);
        if (!split) source.tensors.push_back(tensor);
        for (int turn = 0; split && turn < repeats; ++turn) {
            source.tensors.push_back({fmt::format("blk.{}.{}", split->layer + layers * turn, split->rest),
                                      tensor.shape, tensor.type});
        }
    }
    return source;
}

QString digestOf(const Plan& plan) {
    std::map<std::string, std::string_view> types;
    for (const PlannedTensor& tensor : plan.tensors) types[tensor.name] = quant::info(tensor.type).name;
    std::string listing;
    for (const auto& [name, type] : types) listing += fmt::format("{} {}\n", name, type);
    return QCryptographicHash::hash(QByteArray::fromStdString(listing), QCryptographicHash::Sha256)
        .toHex()
        .left(4);
}

}  // namespace

class MixesTest : public QObject {
    Q_OBJECT

    QStringList recipes_;

private slots:
    void typesAreThoseOfLlamaQuantize_data() {
        QTest::addColumn<QStringList>("words");
        QTest::addColumn<QStringList>("digests");
        const auto golden = QString::fromStdString(readFile(test::testFile("quantize/golden_mixes.txt")));
        QStringList lines = golden.split('\n', Qt::SkipEmptyParts);
        recipes_ = lines.takeFirst().split(' ').mid(1);
        QCOMPARE(recipes_.size(), std::ssize(allRecipes()));
        for (const QString& line : lines) {
            const QString name = line.section(": ", 0, 0);
            QTest::newRow(qPrintable(name)) << name.split(' ') << line.section(": ", 1).split(' ');
        }
    }

    void typesAreThoseOfLlamaQuantize() {
        QFETCH(QStringList, words);
        QFETCH(QStringList, digests);
        const Source source = sourceOfCase(words);
        for (qsizetype index = 0; index < recipes_.size(); ++index) {
            const Recipe& recipe = *findRecipe(recipes_[index].toStdString());
            const QString both = digestOf(makePlan(source, recipe)) +
                                 digestOf(makePlan(source, recipe, {.importanceToCome = true}));
            QVERIFY2(both == digests[index], qPrintable(recipes_[index]));
        }
    }
};

QTEST_GUILESS_MAIN(MixesTest)
#include "mixes_test.moc"
