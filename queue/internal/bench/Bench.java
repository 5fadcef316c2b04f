import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The rounds of round.go on Java's pool. Each line of input asks for one: "TASKS REPEATS". */
public final class Bench {
    private static final long HOUR = TimeUnit.HOURS.toNanos(1);
    private static final long SPREAD = TimeUnit.MILLISECONDS.toNanos(1);

    public static void main(String[] args) throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            String[] words = line.split(" ");
            round(Integer.parseInt(words[0]), Integer.parseInt(words[1]));
        }
    }

    private static void round(int n, int repeats) throws InterruptedException {
        ScheduledThreadPoolExecutor pool = new ScheduledThreadPoolExecutor(1);
        pool.setRemoveOnCancelPolicy(true);
        ScheduledFuture<?>[] tasks = new ScheduledFuture<?>[n];
        long schedule = 0, cancel = 0, run = 0, drain = 0, bytes = 0;
        long before = liveBytes();
        for (int r = 0; r < repeats; r++) {
            long start = System.nanoTime();
            for (int i = 0; i < n; i++) {
                tasks[i] = pool.schedule(() -> 0, HOUR + scatter(i, HOUR), TimeUnit.NANOSECONDS);
            }
            schedule += System.nanoTime() - start;
            if (r == 0) {
                bytes = liveBytes() - before;
            }
            start = System.nanoTime();
            for (int i = 0; i < n; i++) {
                int j = (int) (i * 7919L % n);
                tasks[j].cancel(false);
                tasks[j] = null;
            }
            cancel += System.nanoTime() - start;

            start = System.nanoTime();
            burst(pool, n).await();
            run += System.nanoTime() - start;

            CountDownLatch gate = new CountDownLatch(1);
            pool.submit(() -> { gate.await(); return 0; });
            CountDownLatch left = burst(pool, n);
            TimeUnit.NANOSECONDS.sleep(SPREAD);
            start = System.nanoTime();
            gate.countDown();
            left.await();
            drain += System.nanoTime() - start;
        }
        pool.shutdown();
        long ops = (long) n * repeats;
        System.out.println(schedule / ops + " " + cancel / ops + " " + run / ops + " " + drain / ops + " " + bytes / n);
    }

    private static CountDownLatch burst(ScheduledThreadPoolExecutor pool, int n) {
        CountDownLatch left = new CountDownLatch(n);
        Runnable task = left::countDown;
        for (int i = 0; i < n; i++) {
            pool.schedule(task, scatter(i, SPREAD), TimeUnit.NANOSECONDS);
        }
        return left;
    }

    private static long scatter(int i, long limit) {
        long x = (i + 1) * 0x9E3779B97F4A7C15L;
        return ((x ^ x >>> 32) * 0x9E3779B97F4A7C15L >>> 1) % limit;
    }

    private static long liveBytes() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
