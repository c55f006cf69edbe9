package dev.henge.benchmark;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The rules between modules and packages. They live here because this module sees all others. */
class ArchitectureTest {
  private static final String ROOT = "dev.henge";
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages(ROOT);

  enum Part {
    SEGMENT_STORE,
    COORDINATION,
    STREAMS,
    SINK,
    SERVER,
    CLI,
    BENCHMARKS;

    /** Each module has one package under the root, except segment-store, which has the rest. */
    static Part of(JavaClass type) {
      return switch (type.getPackageName().split("\\.", -1)[2]) {
        case "coordination" -> COORDINATION;
        case "streams" -> STREAMS;
        case "sink" -> SINK;
        case "server" -> SERVER;
        case "cli" -> CLI;
        case "benchmark" -> BENCHMARKS;
        default -> SEGMENT_STORE;
      };
    }

    Set<Part> mayUse() {
      return switch (this) {
        case STREAMS, SINK, SERVER -> EnumSet.of(SEGMENT_STORE, COORDINATION, this);
        case SEGMENT_STORE, COORDINATION, CLI, BENCHMARKS -> EnumSet.range(SEGMENT_STORE, this);
      };
    }
  }

  @ParameterizedTest
  @EnumSource(Part.class)
  void moduleUsesOnlyTheModulesBelowIt(Part part) {
    noClasses()
        .that(areIn(EnumSet.of(part)))
        .should()
        .dependOnClassesThat(areOutside(part.mayUse()))
        .check(MAIN);
  }

  @Test
  void segmentStoreKnowsNeitherKafkaNorHttpServers() {
    noClasses()
        .that(areIn(EnumSet.of(Part.SEGMENT_STORE)))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.kafka..", "kafka..", "io.javalin..", "org.eclipse.jetty..")
        .check(MAIN);
  }

  @Test
  void onlyTheStreamsAppAndThePluginsBenchmarkUseKafkaStreams() {
    checkOnlyUsers("org.apache.kafka.streams..", EnumSet.of(Part.STREAMS, Part.BENCHMARKS));
  }

  @Test
  void onlyTheSinkAndTheCommandUseConnect() {
    checkOnlyUsers("org.apache.kafka.connect..", EnumSet.of(Part.SINK, Part.CLI));
  }

  @Test
  void onlyTheServerUsesJavalin() {
    checkOnlyUsers("io.javalin..", EnumSet.of(Part.SERVER));
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching(ROOT + ".(**)").should().beFreeOfCycles().check(MAIN);
  }

  @Test
  void everyPackageIsNullMarked() {
    assertThat(MAIN.stream().map(JavaClass::getPackage).distinct())
        .isNotEmpty()
        .filteredOn(found -> !found.isAnnotatedWith(NullMarked.class))
        .extracting(JavaPackage::getName)
        .isEmpty();
  }

  private static void checkOnlyUsers(String library, Set<Part> users) {
    noClasses()
        .that(areOutside(users))
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(MAIN);
  }

  private static DescribedPredicate<JavaClass> areIn(Set<Part> parts) {
    return describe("are in " + parts, type -> isOurs(type) && parts.contains(Part.of(type)));
  }

  private static DescribedPredicate<JavaClass> areOutside(Set<Part> parts) {
    return describe("are outside " + parts, type -> isOurs(type) && !parts.contains(Part.of(type)));
  }

  private static boolean isOurs(JavaClass type) {
    return type.getPackageName().startsWith(ROOT + ".");
  }
}
