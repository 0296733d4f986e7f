package firesteel.build.dist;

/** Firesteel's version, which is that of its pom.xml, as each kind of package spells it. */
final class Version {
  private Version() {}

  static String own() {
    return Version.class.getPackage().getImplementationVersion();
  }

  static String forPip(String spark) {
    return spark + "+firesteel." + own();
  }

  static String forMaven(String spark) {
    return spark + "-firesteel." + own();
  }
}
