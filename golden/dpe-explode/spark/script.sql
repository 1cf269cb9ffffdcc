-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Donors` as
select
  `Id__c` as `Donor_Id`,
  `Name__c` as `Name`,
  `Parent__c` as `Parent`,
  `Score__c` as `Score`
from `Donor__dll`;

create or replace temporary view `Some` as
select *
from `Donors`
where `Score` > 2;

create or replace temporary view `Rows` as
select
  *,
  explode(sequence(1, int(`Score`), 2)) as `Step`
from `Some`;

create or replace temporary view `Result__dll` as
select
  `Donor_Id` as `Donor_Id__c`,
  `Step` as `Step__c`
from `Rows`;
