-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Edges` as
select
  `Id__c` as `Id_c`,
  `A__c` as `A_c`,
  `B__c` as `B_c`,
  `N__c` as `N_c`,
  `S__c` as `S_c`,
  `T__c` as `T_c`,
  `D__c` as `D_c`,
  `E__c` as `E_c`,
  `W__c` as `W_c`,
  `X__c` as `X_c`,
  `F__c` as `F_c`
from `Edge__dll`;

create or replace temporary view `Formulas` as
select
  *,
  instr(`S_c`, `T_c`) as `Place`
from `Edges`;

create or replace temporary view `Formulas_2` as
select
  *,
  hour(`W_c`) as `Hours`
from `Formulas`;

create or replace temporary view `Formulas_3` as
select
  *,
  minute(`W_c`) as `Minutes`
from `Formulas_2`;

create or replace temporary view `Formulas_4` as
select
  *,
  second(`W_c`) as `Seconds`
from `Formulas_3`;

create or replace temporary view `Formulas_5` as
select
  *,
  cast(to_unix_timestamp(`W_c`) as decimal(22, 0)) as `Epoch`
from `Formulas_4`;

create or replace temporary view `Formulas_6` as
select
  *,
  `W_c` + interval 5400 second as `Soon`
from `Formulas_5`;

create or replace temporary view `Result__dll` as
select
  `Id_c` as `Id__c`,
  `Place` as `Place__c`,
  `Hours` as `Hours__c`,
  `Minutes` as `Minutes__c`,
  `Seconds` as `Seconds__c`,
  `Epoch` as `Epoch__c`,
  `Soon` as `Soon__c`
from `Formulas_6`;
