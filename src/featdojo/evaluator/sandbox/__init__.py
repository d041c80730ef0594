"""The processes that run submissions.

    judge ──exec, empty environment──► fork server ──fork──► one confined child per submission
      │                                                          ▲
      └────────────── two pipes: requests, replies ──────────────┘

The judge holds labels and secrets, so it never forks. The fork server holds imported libraries and
nothing else. A child confines itself, says so, and only then is sent code and inputs.

In the judge:   launcher (what callers use), run (one conversation), watchdog (limits), processes
In the server:  server, confine (the steps), landlock, readable, seccomp, canary
In the child:   the package `featdojo.evaluator.child`

A second fork server makes the unconfined processes of `featdojo.evaluator.fitters`.
Where the canary test fails, a child is a plain subprocess instead, under the same watchdog.
"""
