package firesteel.build.lock;

/**
 * One file to download, and the hash that it must have.
 *
 * @param coordinates {@code group:artifact:version:type:classifier}, or {@code name==version}
 * @param key where the lock names it, for messages
 */
public record Artifact(Registry registry, String coordinates, String sha256, String key) {
  /** Where an artifact comes from. The user's own Maven and pip settings supply the address. */
  public enum Registry {
    MAVEN,
    PYPI
  }

  public String fileName() {
    if (registry == Registry.PYPI) {
      return coordinates.replace("==", "-") + ".tar.gz";
    }
    String[] parts = coordinates.split(":", -1);
    String classifier = parts[4].isEmpty() ? "" : "-" + parts[4];
    return "%s-%s%s.%s".formatted(parts[1], parts[2], classifier, parts[3]);
  }

  public Artifact withHash(String hash) {
    return new Artifact(registry, coordinates, hash, key);
  }
}
