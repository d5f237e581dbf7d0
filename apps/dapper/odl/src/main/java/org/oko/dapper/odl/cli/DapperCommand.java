package org.oko.dapper.odl.cli;

import java.util.NoSuchElementException;
import java.util.concurrent.CompletionException;
import org.apache.karaf.shell.api.action.Action;
import org.apache.karaf.shell.api.action.lifecycle.Reference;
import org.apache.karaf.shell.support.CommandException;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.dapper.odl.Questions;
import org.oko.plugin.api.Rpcs;

/** Shows a refusal as its message, without a stack trace. */
abstract class DapperCommand implements Action {
    @Reference
    Questions questions;

    abstract void run();

    @Override
    public final @Nullable Object execute() throws CommandException {
        try {
            run();
            return null;
        } catch (IllegalArgumentException | NoSuchElementException | CompletionException e) {
            throw new CommandException(Rpcs.unwrap(e).getMessage());
        }
    }

    static void printCaveat(String caveat) {
        if (!caveat.isEmpty()) {
            System.out.println(caveat);
        }
    }
}
