// The JVM finds null pointers and stack overflows by catching SIGSEGV.
public class Faults {
  static native int work(int buggy);

  int field;

  static int descend(int depth) {
    return descend(depth + 1) + 1;
  }

  public static void main(String[] arguments) throws Exception {
    System.load(arguments[0]);
    int caught = 0;
    for (int i = 1; i <= 200000; i++) {
      Faults object = i % 10000 == 0 ? null : new Faults();
      try {
        object.field++;
      } catch (NullPointerException error) {
        caught++;
      }
    }
    try {
      descend(0);
    } catch (StackOverflowError error) {
      caught++;
    }
    System.gc();
    System.out.println("caught " + caught);
    int buggy = System.getenv("BUGGY") == null ? 0 : 1;
    Thread thread = new Thread(() -> System.out.println(work(buggy)));
    thread.start();
    thread.join();
  }
}
